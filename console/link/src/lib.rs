//! Makes object files into libraries that take their other symbols from a running game. Only
//! Sideline's own crates use this one, and it can change in any release.
//!
//! On every system such a library behaves as it does on Linux: what it lacks comes from the game or
//! from an earlier library, and of a *shared* symbol the oldest definition is used.

#![expect(missing_docs, reason = "only Sideline's own crates use it")]

// Layers, lowest first: format, objects, plan, unix, windows.
mod format;
pub mod objects;
mod plan;
pub mod unix;
pub mod windows;

pub use format::Format;
pub use plan::{CONSTANTS_BOUNDS, Plan};
