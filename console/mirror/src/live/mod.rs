//! Prepares a crate for edits while the game runs. Each function gets a *switch* to its newest
//! version, each static gets a name that later versions share, and a *digest* records what the
//! command must compare before it applies an edit.

pub mod digest;
mod futures;
pub mod graph;
mod guards;
mod meaning;
mod numbers;
pub mod probe;
pub mod statics;
mod switch;
mod uses;
mod walk;

pub use self::guards::checks;
pub use self::meaning::Reader;
pub use self::uses::Uses;
pub use self::walk::{Context, Hashes, Inventory, list_macros};
