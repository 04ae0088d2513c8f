//! Turns typed text into the source that rustc sees. Nothing here touches a file or a process.
//!
//! Start reading at `prepare`, which takes a line through steps 1 to 6:
//!
//! 1. **Parse.** `parse` lexes and parses the text, and `tokens` flattens it. `limits` refuses text
//!    that is too large or too deep, and `forbidden` refuses what needs `:unsafe on`. `outline`
//!    collects the words that the line mentions, and `macros` parses the calls of standard macros.
//! 2. **Classify.** `declarations` finds what each statement declares, with `expansion` for macros
//!    that were defined at the prompt and `foreign` for those of other crates.
//! 3. **Rewrite.** `rewrite` turns the game's names into fields, and `leases` lets a task reach
//!    them between awaits. `checks` and `endless` make loops and iterators stoppable, and
//!    `sites` has the line report what it is about to change. Each pass records its changes in
//!    `edits`, and `extent` finds the range of an expression.
//! 4. **Find parameters.** `parameters` picks the literals (`literal`) that can become variables,
//!    so that lines with the same `shape` can share a build.
//! 5. **Persist.** `surround` connects the line to `memory`, which holds what earlier lines have
//!    declared. `items` extracts the new items, which `hoist` and `layouts` edit so that libraries
//!    can share them. `reach` writes out the items that the line uses. `variables` fetches and
//!    stores variables with the code from `keep`, and `places` handles borrows of the game.
//! 6. **Generate.** `generate` fills the template. A line yields several *attempts*, from the most
//!    optimistic to the most cautious, which `crate::build` compiles in turn. Under `sideline run`,
//!    `at_point` hands it the game's locals, whose types `public_paths` finds a way to write.
//!    `parent_paths` gives `super` its meaning there.
//! 7. **Read the result.** `adjustments` turns rustc's errors (`rustc_json`) into changes for
//!    another round. `source_map` lets the runtime trace a panic back to the typed text.
//!
//! `script` is the entry point for a script's file, which needs little more than the checks. `guesses`
//! finishes a text that is still being typed. `fuzz` and `test_support` exist only in tests.

mod adjustments;
mod at_point;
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
pub mod guesses;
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
mod parent_paths;
mod parse;
mod places;
mod prepare;
pub mod public_paths;
mod reach;
mod rewrite;
pub mod rustc_json;
mod script;
mod shape;
mod sites;
mod source_map;
mod surround;
#[cfg(test)]
mod test_support;
mod tokens;
pub mod type_paths;
mod variables;

pub use adjustments::{Adjustments, is_of_borrows};
pub use declarations::Answers;
pub use generate::{FileNames, Generated};
pub use literal::Value;
pub use parse::{is_unfinished, lex};
pub use prepare::{Knowledge, Prepared, Typed, prepare};
pub use reach::{Claim, Evidence, documenting};
pub use script::prepare_script;
pub use sideline_common::messages::line::Purpose;
pub use sideline_common::text::limits::Refusal;

/// The prefix of every name that the templates declare.
pub const RESERVED_PREFIX: &str = "__sideline";
