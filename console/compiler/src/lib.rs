//! The half of Sideline that turns text into libraries. Games use the crate `sideline`; this one
//! can change in any release.
//!
//! It never touches the game's memory, so it can run inside the game or in a process of its own.

// Layers, lowest first: system, game, codegen, rustc, schema, build, keep, reload, complete, service, server.
mod build;
mod codegen;
mod complete;
mod game;
mod keep;
mod reload;
mod rustc;
mod schema;
mod server;
mod service;
mod system;

pub use codegen::is_unfinished;
pub use server::{CompilerServer, Disconnection};
pub use service::start;
