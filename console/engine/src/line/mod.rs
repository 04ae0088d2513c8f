//! From typed text to the source that rustc sees. Nothing here touches a file or a process.

mod caution;
mod checks;
mod edits;
mod extent;
#[cfg(test)]
mod fuzz;
mod generate;
mod limits;
mod literal;
mod macros;
mod parameters;
mod parse;
mod prepare;
mod rewrite;
mod script;
mod shape;
mod span_map;
mod tokens;

pub use generate::{FileNames, Generated};
pub use literal::Value;
pub use parse::is_unfinished;
pub use prepare::{Prepared, Refusal, Typed, prepare};
pub use script::prepare_script;

/// What every name that the templates declare starts with.
pub const RESERVED_PREFIX: &str = "__sideline";
