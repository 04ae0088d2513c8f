//! The public enums that both halves put into a reply.

use serde::{Deserialize, Serialize};

/// Whether a request succeeded, or how it failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The request ran to completion.
    #[default]
    Ok,
    /// The text is not valid Rust. Nothing ran.
    CompileError,
    /// A `?` returned an error, or a command failed.
    Error,
    /// The code panicked. The changes that it had already made remain.
    Panic,
    /// The code ran too long or recursed too deeply, and was stopped. The changes that it had
    /// already made remain. A draft that a newer one has replaced also has this status.
    Interrupted,
    /// The console cannot or will not run the request. Nothing ran.
    Refused,
}

/// Where a line's code came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Build {
    /// There is no code: the text was a command, was empty, or did not compile.
    #[default]
    None,
    /// rustc compiled it for this request.
    Compiled,
    /// The line had been compiled before.
    Cached,
    /// The build of another line was reused, which differs only in literals, spacing or comments.
    Patched,
}

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Level {
    /// The line did not compile, or did not run to completion.
    Error,
    /// The problem did not keep the line from running.
    Warning,
}

/// The role of a piece of a rendered diagnostic, by which a front end can colour it.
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
    /// Borders, line numbers and secondary markers.
    Margin,
}
