//! The messages with which `sideline run` has its agent apply an edit of the game's own code.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The symbol of a whole patch that holds three addresses: the start and the end of its constants,
/// and its flags.
pub const PARTS_SYMBOL: &str = "__sideline_parts";

/// The symbol of the array with a switch for each function, in a patch that has only bodies.
pub const SWITCHES_SYMBOL: &str = "__sideline_switches";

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
    /// How many such bodies it has.
    pub bodies: usize,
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
