//! Reads types and modules from the source of the game and of its dependencies. Only the files that a
//! path leads through are parsed, and what is needed of each is kept on disk.

mod cfg;
mod crates;
mod markdown;
mod pages;
mod resolve;
mod summary;
#[cfg(test)]
mod tests;

pub use self::crates::Crates;
pub use self::pages::{Reader, Reading};
