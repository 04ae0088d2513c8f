//! Finds out how the game's types are laid out, from the debug information in rustc's LLVM IR.
//!
//! `metadata` reads that text, `containers` recognises the types whose insides are known, and `types`
//! puts the schema together. A type that does not look as expected is opaque.

// Layers, lowest first: microsoft, metadata, variants, containers, types.
mod containers;
mod metadata;
mod microsoft;
mod types;
mod variants;

pub use self::types::read;
