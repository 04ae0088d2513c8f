//! Whether a game under `sideline run` runs the code that is saved.

use serde::{Deserialize, Serialize};

/// How the code of a game under `sideline run` compares with its source files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Freshness {
    /// The game runs the saved code.
    Current,
    /// An edit is being built.
    Building,
    /// The saved code does not compile, so the game runs older code.
    Broken,
    /// Some of the saved code takes effect only after `:relaunch`.
    NeedsRelaunch,
}
