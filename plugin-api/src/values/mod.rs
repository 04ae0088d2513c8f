//! Plain data and containers. Nothing here calls into a script.
//!
//! Each file uses only those before it: `color`, `entity`, `expose`, `identity`, `draw`,
//! `literal`, `locals`, `properties`, `resources`, `variables`.

pub mod color;
pub mod draw;
pub mod entity;
pub mod expose;
pub mod identity;
pub mod literal;
pub mod locals;
pub mod properties;
pub mod resources;
pub mod variables;
