//! Reads, copies and replaces values of any type, by the schema that rustc has given for it.

// Layers, lowest first: tables, value, copy, compare, text, place.
mod compare;
mod copy;
mod place;
mod tables;
mod text;
mod value;

pub use self::copy::Snapshot;
pub use self::place::{Names, Place};
pub use self::text::{literal_of, scalar};
pub use self::value::{Label, Reader, Value};
