//! What the author of a script or plugin implements and calls.
//!
//! Each file uses only those before it: `fields`, `context`, `errand`, `life_cycle`, `adapters`,
//! `definition`.

pub mod adapters;
pub mod context;
pub mod definition;
pub mod errand;
pub mod fields;
pub mod life_cycle;
