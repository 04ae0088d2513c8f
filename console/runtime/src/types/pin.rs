//! A line that runs in every frame.

use serde::{Deserialize, Serialize};

/// A line that runs in every frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pin {
    /// What `:pause`, `:resume` and `:unwatch` call it.
    pub id: u32,
    /// The command that made it.
    pub kind: PinKind,
    /// The line.
    pub source: String,
    /// Its value in the last frame that it ran.
    pub value: Option<String>,
    /// It was paused, or it failed.
    pub is_paused: bool,
    /// Why it stopped by itself.
    pub failure: Option<String>,
}

/// What a front end does with a [`Pin`]'s value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PinKind {
    /// Shows it.
    Watch,
    /// Graphs the numbers in it.
    Plot,
    /// Nothing: it runs for what it does.
    Each,
    /// Lets it be changed, by lines that assign to its place.
    Tweak,
}
