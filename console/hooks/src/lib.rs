//! The functions that `sideline run` has a game's own crates call. Only the code that the mirror
//! generates uses this crate, and it can change in any release.
//!
//! The work is done by the agent, which only the binary's tiny `main` depends on. The game's crates
//! must not see the agent's dependencies, because their impls would change type inference: with
//! serde_json in sight, `width == height as _` no longer compiles.

#![expect(missing_docs, reason = "only generated code uses it")]

// Layers, lowest first: local, overlay, agent, printing, sleep.
mod agent;
mod local;
mod overlay;
mod printing;
mod sleep;

pub use std::fmt;

pub use agent::{
    Agent, agent, install, overlay, pass, set_waker, turn, unless_pointing, unless_typing,
};
pub use local::{Access, Description, Local};
pub use overlay::{Figure, Overlay, Picture};
pub use printing::{Field, WithoutDebug, label};
pub use sleep::{OnDrop, last_alarm, next_alarm};
