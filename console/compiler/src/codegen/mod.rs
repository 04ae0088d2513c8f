//! From typed text to the source that rustc sees. Nothing here touches a file or a process.

mod adjustments;
mod checks;
mod declarations;
mod edits;
mod endless;
mod expansion;
mod extent;
mod forbidden;
mod foreign;
#[cfg(test)]
mod fuzz;
mod generate;
mod hoist;
mod items;
mod keep;
mod layouts;
mod leases;
mod limits;
mod literal;
mod macros;
pub mod memory;
mod outline;
mod parameters;
mod parse;
mod places;
mod prepare;
mod reach;
mod rewrite;
pub mod rustc_json;
mod script;
mod shape;
mod source_map;
mod surround;
mod tokens;
mod variables;

pub use adjustments::{Adjustments, is_of_borrows};
pub use declarations::Answers;
pub use generate::{FileNames, Generated};
pub use literal::Value;
pub use parse::is_unfinished;
pub use prepare::{Knowledge, Prepared, Typed, prepare};
pub use reach::{Claim, Evidence, documenting};
pub use script::prepare_script;
pub use sideline_common::messages::line::Purpose;
pub use sideline_common::text::limits::Refusal;

/// What every name that the templates declare starts with.
pub const RESERVED_PREFIX: &str = "__sideline";
