//! The Windows implementation of the system layer.

mod binding;
#[cfg_attr(not(target_arch = "x86_64"), path = "no_frames.rs")]
mod frames;
pub mod library;
mod modules;
pub mod stdio;
pub mod threads;
