//! From typed text to the source that rustc sees. Nothing here touches a file or a process.

mod edits;
mod generate;
mod macros;
mod parse;
mod rewrite;
mod span_map;
mod tokens;

pub use generate::{Generated, Prepared, prepare};
pub use parse::is_unfinished;

/// What every name that the templates declare starts with.
pub const RESERVED_PREFIX: &str = "__sideline";
