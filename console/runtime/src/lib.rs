//! The half of Sideline that lives in the game. It loads libraries, runs their code under a guard
//! against panics and hangs, and keeps their variables, pins, scripts and state. Games use the
//! crate `sideline`, which exports the stable part of this one.

#![cfg_attr(not(feature = "live"), allow(dead_code, reason = "only the prompt uses some of it"))]

// Layers, lowest first: types, scripts, live, shipped.
pub mod scripts;
pub mod types;

#[cfg_attr(not(feature = "live"), path = "shipped.rs")]
#[cfg_attr(feature = "live", path = "live/mod.rs")]
pub mod live;
