//! The public enums that both halves put into a reply.

use serde::{Deserialize, Serialize};

/// How a request went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It ran to its end.
    #[default]
    Ok,
    /// It is not valid Rust. Nothing ran.
    CompileError,
    /// A `?` met an error, or a command failed.
    Error,
    /// It panicked. What it had changed by then stays changed.
    Panic,
    /// It ran too long or too deep, and was stopped. What it had changed by then stays changed.
    /// Also a draft that a newer one replaced.
    Interrupted,
    /// The console cannot or will not run it. Nothing ran.
    Refused,
}

/// Where a line's code came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Build {
    /// There is none: it was a command, or empty, or did not compile.
    #[default]
    None,
    /// rustc compiled it for this request.
    Compiled,
    /// It had been compiled before.
    Cached,
    /// It is the build of a line that differs only in literals, spacing or comments.
    Patched,
}

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Level {
    /// The line did not compile, or did not run to its end.
    Error,
    /// The line ran all the same.
    Warning,
}

/// What a piece of a rendered diagnostic is, for front ends that have colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tone {
    /// Source text and notes.
    Plain,
    /// The level and the main marker, in the colour of the level.
    Severity,
    /// The headline.
    Headline,
    /// Borders, row numbers and the other markers.
    Margin,
}
