//! The functions that `sideline run` has a game's own crates call. Only the code that the mirror
//! generates uses this crate, and it can change in any release.
//!
//! The work is done by the agent, which only the binary's tiny `main` depends on. The game's crates
//! must not see the agent's dependencies, because their impls would change type inference: with
//! serde_json in sight, `width == height as _` no longer compiles.

#![expect(missing_docs, reason = "only generated code uses it")]

// Layers, lowest first: local, overlay, switch, agent, frame, futures, main_loop, probe, printing, sleep, statics.
mod agent;
mod frame;
mod futures;
mod local;
mod main_loop;
mod overlay;
mod printing;
mod probe;
mod sleep;
mod statics;
mod switch;

// Generated code takes these from here, since the game may lack `std` or give the names a meaning.
pub extern crate std;
pub use std::fmt;
pub use std::mem::{take, transmute};
pub use std::prelude::v1::{Err, None, Ok, Some};

pub use agent::{
    Agent, Edits, agent, frame_successor, install, overlay, pass, set_waker, skip_turn, successor,
    turn, unless_pointing, unless_typing,
};
pub use frame::{IS_CHECK_DUE, check_depth, check_loop, has_panicked, run_frame};
pub use futures::{Mark, Never};
pub use local::{Access, Description, Local};
pub use main_loop::{Flow, MainLoop, moved, once, unreached};
pub use overlay::{Figure, Overlay, Picture};
pub use printing::{Field, WithoutDebug, label};
pub use probe::{freeze, run_probe};
pub use sleep::{OnDrop, last_alarm, next_alarm};
pub use statics::Opaque;
pub use switch::{FLAGS, IS_STALE, Instance, SWITCH_MARK, Switch};
