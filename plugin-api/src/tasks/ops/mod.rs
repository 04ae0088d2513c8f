//! The operations that the code of a task calls and awaits, and the triggers that start tasks.
//!
//! Each file uses only those before it: `calls`, `actor`, `future`, `action`, `waits`, `locks`,
//! `checkpoint`, `sequence`, `tween`, `triggers`.

pub mod action;
pub mod actor;
pub mod calls;
pub mod checkpoint;
pub mod future;
pub mod locks;
pub mod sequence;
pub mod triggers;
pub mod tween;
pub mod waits;
