//! The messages between `sideline run` and the agent that it links into the game.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::edit::Rejection;
use super::overlay::Input;

/// The environment variable that gives the agent the command's address. Without it, the agent does
/// nothing.
pub const SUPERVISOR_VARIABLE: &str = "SIDELINE_SUPERVISOR";

/// How the agent is to run. The command sends this, and then the game's introduction. The agent
/// then opens a second connection, on which it takes edits.
#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    pub compiler: PathBuf,
    pub data_folder: Option<PathBuf>,
    /// Whether a script drives the game. It then starts frozen, every frame is 1/60 s long, and
    /// files are read only on request.
    pub is_scripted: bool,
    /// Whether the game's profile says `panic = "abort"`.
    pub aborts_on_panic: bool,
    /// Whether the console is shown in the game's own window.
    pub has_overlay: bool,
    pub pins: SavedPins,
}

/// Which of the saved pins run at the start.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum SavedPins {
    None,
    /// All but those of `:each`, which may change the game when nobody expects it.
    Watches,
    All,
}

#[derive(Serialize, Deserialize)]
pub enum FromAgent {
    /// The game has reached its first frame point, and serves the protocol at this address.
    Serving(PathBuf),
    /// The game itself has panicked. The text has the place and the message.
    Panicked(String),
    /// A line, an alias or a file has asked for `:relaunch`.
    Relaunch,
    Input(Input),
    /// Answers a patch.
    Edited(Result<(), Rejection>),
    /// The pins of `:at` have changed. Each text is what has followed that command.
    Probes(Vec<String>),
}
