//! Runs loaded lines on the game's state, and keeps their variables and the pins.

mod call;
pub mod pins;
pub mod reflection;
pub mod runner;
mod settings;
mod variables;
