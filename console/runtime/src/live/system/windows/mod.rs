//! The Windows implementation of the system layer.

pub mod library;
pub mod stdio;
pub mod threads;
