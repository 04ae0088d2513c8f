//! Text and bytes: names in messages, console output, and the encoding of values.
//!
//! Each file uses only those before it: `names`, `bounded`, `output`, `nested_some`, `encoding`,
//! `field`.

pub mod bounded;
pub mod encoding;
pub mod field;
pub mod names;
pub mod nested_some;
pub mod output;
