//! The requests that front ends send to the console, and its replies.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use serde::{Serialize, Serializer};
use sideline_api::runtime::output::Output;
pub use sideline_common::status::{Build, Status};

use crate::types::completion::Completion;
use crate::types::diagnostic::{Diagnostic, Level};
use crate::types::inspection::{Listing, Query};

/// Requests that run code are answered in the order in which they were submitted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// Runs a line of Rust, or a `:command`.
    Eval(String),
    /// Builds a line and reports its diagnostics, but runs nothing. Send one whenever the text
    /// changes, so that the line is already built when the user presses Enter. A newer draft
    /// replaces the same client's unfinished one.
    Draft(String),
    /// Lists the completions for the end of this text, in [`Reply::items`]. Pass the text up to the
    /// cursor. A newer request replaces one that has not been started.
    Complete(String),
    /// Brings scripts and plugins up to date with their files. The status is
    /// [`Status::CompileError`] while any of them is broken. Under `sideline run`, it does the same
    /// for the game's own code.
    Reload,
    /// Lists some rows of the inspector. Only Sideline's own widget sends this.
    #[doc(hidden)]
    Inspect(Box<Query>),
}

/// A reply serialises as the `result` of the JSON-RPC protocol.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// Whether the request succeeded, or how it failed.
    pub status: Status,
    /// The value of the line's last expression, formatted without line breaks.
    pub value: Option<String>,
    /// Everything that was printed or logged since output was last taken.
    #[serde(serialize_with = "as_one_text")]
    pub output: Vec<Output>,
    /// The reason for the failure, if the status is not [`Status::Ok`].
    pub message: Option<String>,
    /// The errors, followed by the warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Where the code that ran came from.
    pub build: Build,
    /// The completions for a [`Request::Complete`], best first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Vec<Completion>>,
    /// The answer to a [`Request::Inspect`].
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listing: Option<Box<Listing>>,
    /// The time from the request to this reply.
    #[serde(skip)]
    pub elapsed: Duration,
}

impl Reply {
    pub(crate) fn failed(status: Status, message: impl ToString) -> Self {
        Self { status, message: Some(message.to_string()), ..Self::default() }
    }

    /// Formats the reply as output, for a request whose reply nobody is waiting for.
    pub(crate) fn as_output(&self) -> Vec<Output> {
        use sideline_api::runtime::output::{OutputKind, row};
        let diagnostics = self.diagnostics.iter().map(|one| match one.level {
            Level::Error => row(OutputKind::Error, &one.rendered),
            _ => row(OutputKind::Warn, &one.rendered),
        });
        let message = self.unexplained().map(|message| row(OutputKind::Error, message));
        let value = self.value.as_deref().map(|value| row(OutputKind::Print, value));
        self.output.iter().cloned().chain(diagnostics).chain(message).chain(value).collect()
    }

    /// Returns [`Self::message`], unless an error diagnostic already says the same with a location.
    /// A front end uses this to avoid showing one failure twice.
    pub fn unexplained(&self) -> Option<&str> {
        let is_explained = self.diagnostics.iter().any(|one| one.level == Level::Error);
        self.message.as_deref().filter(|_| !is_explained)
    }
}

fn as_one_text<S: Serializer>(output: &[Output], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&output.iter().map(|piece| &*piece.text).collect::<String>())
}

/// Dropping it discards the reply, but the request still runs.
#[derive(Debug)]
pub struct Pending(pub(crate) Receiver<Reply>);

impl Pending {
    /// Takes the reply, if an update of the console has produced it. Never blocks.
    pub fn try_take(&self) -> Option<Reply> {
        self.0.try_recv().ok()
    }
}
