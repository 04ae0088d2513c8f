//! Loads libraries into the game, and traces locations in them back to what was typed.

mod library;
mod mappings;
pub mod origin;

pub use self::library::{Libraries, LineCode, is_any_loaded};
