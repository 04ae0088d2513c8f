//! Drives a game over the protocol, for tests and the benchmark. Whatever goes wrong is a panic.

mod answer;
pub mod command;
mod compiler;
pub mod files;
mod game;
pub mod processes;
pub mod responsiveness;
pub mod times;
pub mod typing;
pub mod wine;

pub use answer::{Answer, Diagnostic};
pub use compiler::Compiler;
pub use game::Game;
