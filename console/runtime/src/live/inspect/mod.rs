//! Lists the game's values as the rows of a tree. Only the rows that are asked for are looked at.

// Layers, lowest first: control, rows, keeping, search, ecs, roots.
mod control;
mod ecs;
mod keeping;
mod roots;
mod rows;
mod search;

pub use self::keeping::{keeping_of, split_fields};
pub use self::roots::{Game, Inspector};
pub use self::rows::{Known, PromptNames};
