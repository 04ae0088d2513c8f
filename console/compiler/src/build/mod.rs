//! Finds or makes the library for a line, and has the runtime load it.

pub mod arrival;
pub mod builder;
pub mod caller;
pub mod claims;
pub mod disk_cache;
mod imports;
pub mod index;
pub mod line;
pub mod loading;
mod reflection;
pub mod toolset;
