//! Whether a game under `sideline run` is playing.

use serde::{Deserialize, Serialize};

/// What a game under `sideline run` is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Playback {
    /// It is being built, or has not reached a frame point yet.
    Starting,
    /// Its frames pass.
    Playing,
    /// It is held at a frame point.
    Frozen,
    /// It has crashed or did not build, and waits for `:relaunch`.
    Ended,
}
