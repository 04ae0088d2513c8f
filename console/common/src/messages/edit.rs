//! The messages with which `sideline run` has its agent apply an edit of the game's own code.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The symbols of a patch that the agent reads: its flags, and the bounds of its constants.
pub const STALE_SYMBOL: &str = "__sideline_is_stale";
pub const CONSTANTS_SYMBOLS: [&str; 2] = ["__sideline_constants", "__sideline_constants_end"];

#[derive(Serialize, Deserialize)]
pub enum ToAgent {
    Apply(Patch),
    /// The user wants a frame that hangs in edited code to stop.
    Interrupt,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Patch {
    pub library: PathBuf,
    /// A file with the game's introduction as it is after the edit, if the library has all the code
    /// of the workspace. Otherwise it has only new bodies for some functions.
    pub introduction: Option<PathBuf>,
    /// The keys of the functions that must catch the panics of such new bodies.
    pub frames: Vec<u64>,
    /// The keys of the main loops whose locals are set up as they were. Only these may hold closures.
    pub loops_set_up_alike: Vec<u64>,
    /// The keys of the main loops that must not be running, because their locals may borrow otherwise.
    pub unsafe_loops: Vec<u64>,
    /// The keys of the main loops whose bodies have the same text as before.
    pub unchanged_loops: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub enum Rejection {
    /// The system's loader has given this reason.
    Unloadable(String),
    /// The patch has no body that fits the running loop with this key.
    Loop(u64),
}

/// Starts the text of a probe that gives a constant another value, as in `const SIZE.x = 2.0`.
pub const CONSTANT_PROBE: &str = "const ";

/// Returns the number by which the code of a probe finds its pin. `source` is what follows `:at`.
pub fn probe_id(source: &str) -> u64 {
    crate::text::hash::fingerprint(&[source.as_bytes()])
}
