//! Builds a game that knows nothing of Sideline so that the console can reach into it. Only the
//! `sideline` command uses this crate, and it can change in any release.
//!
//! cargo starts the command in place of rustc for each crate of the workspace. It then compiles a
//! *mirror* of the crate: a copy in the target folder, in which private items are *opened* and the
//! frame points lend their locals. No edit moves a row.

#![expect(missing_docs, reason = "only the `sideline` command uses it")]

// Layers, lowest first: source, outline, open, points, scope, live, rustc, wrapper, patch.
mod live;
mod open;
mod outline;
mod patch;
mod points;
mod rustc;
mod scope;
mod source;
mod wrapper;

pub use live::probe::{Probe, ProbePlace};
pub use outline::Survey;
pub use patch::{Candidate, PatchFailure, RunningCode};
pub use wrapper::{
    BuiltGame, EDIT_VARIABLE, PROBES_VARIABLE, Row, SETTINGS_VARIABLE, Settings, run_as_rustc,
    touch_crates_of,
};
