//! Pinned lines, as front ends see them.

use serde::{Deserialize, Serialize};

/// A line that runs in every frame, added by `:watch`, `:plot`, `:each`, `:tweak` or `:at`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pin {
    /// The number by which `:pause`, `:resume` and `:unwatch` refer to it.
    pub id: u32,
    /// The command that made it.
    pub kind: PinKind,
    /// The text of the line.
    pub source: String,
    /// Its value in the last frame in which it ran.
    pub value: Option<String>,
    /// Whether it has stopped running, because the user paused it or because it failed.
    pub is_paused: bool,
    /// The error message, if it stopped because it failed.
    pub failure: Option<String>,
}

/// What a front end does with a [`Pin`]'s value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PinKind {
    /// Shows the value.
    Watch,
    /// Graphs the numbers in the value.
    Plot,
    /// Shows nothing. The line runs for its side effects.
    Each,
    /// Lets the user edit the value, by sending lines that assign to the pinned expression.
    Tweak,
    /// Shows the value. The line runs inside the game's own code, and the source starts with its
    /// `FILE:ROW`.
    At,
}
