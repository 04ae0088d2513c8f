//! What `sideline run` links into a game: Sideline's runtime, driven from the frame points. Only the
//! code that the mirror generates uses this crate, and it can change in any release.

#![expect(missing_docs, reason = "only generated code uses it")]

// Layers, lowest first: printing, local, supervisor, playback, console, entry.
mod console;
mod entry;
mod local;
mod playback;
mod printing;
mod supervisor;

pub use std::fmt;

pub use entry::{OnDrop, last_alarm, next_alarm, pass, run, set_waker};
pub use local::Local;
pub use printing::{Field, WithoutDebug, label};
