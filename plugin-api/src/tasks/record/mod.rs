//! The data that a save holds of a task. Its serialised form is a stored format.
//!
//! Each file uses only those before it: `log`, `start`, `progress`.

pub mod log;
pub mod progress;
pub mod start;
