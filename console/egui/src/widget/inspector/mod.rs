//! A live tree of the game's names, with a control for each value that a line can set.

// Layers, lowest first: number, controls, tree, panel, tweak.
mod controls;
mod number;
mod panel;
mod tree;
mod tweak;

pub use self::panel::{Action, Inspector};
pub use self::tweak::Tweak;
