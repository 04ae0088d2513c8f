//! The example's scripts as an ordinary crate: for editors, clippy, tests and the shipped game.

include!(concat!(env!("OUT_DIR"), "/scripts.rs"));
