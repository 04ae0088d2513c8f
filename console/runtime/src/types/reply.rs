//! What every front end says to the engine, and what it hears back.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use serde::{Serialize, Serializer};
use sideline_api::runtime::output::Output;
pub use sideline_common::status::{Build, Status};

use crate::types::completion::Completion;
use crate::types::diagnostic::{Diagnostic, Level};

/// Something for the console to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// Runs a line of Rust, or a `:command`.
    Eval(String),
    /// Builds a line and reports its diagnostics, but runs nothing. Send one as the text changes,
    /// and the line is ready by Enter. A newer draft replaces one that is not finished.
    Draft(String),
    /// Lists what could stand at the end of this text, in [`Reply::items`]. Give it the text up
    /// to the cursor. A newer request replaces one that has not been started.
    Complete(String),
    /// Brings scripts and plugins up to date with their files. The status is
    /// [`Status::CompileError`] while any of them is broken.
    Reload,
}

/// The answer to a [`Request`]. It serialises as the protocol's result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// How it went.
    pub status: Status,
    /// The line's last expression, printed on one row.
    pub value: Option<String>,
    /// All that was printed or logged since output was last taken.
    #[serde(serialize_with = "as_one_text")]
    pub output: Vec<Output>,
    /// Why, if the status is not [`Status::Ok`].
    pub message: Option<String>,
    /// Errors first, then warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Where the code that ran came from.
    pub build: Build,
    /// For [`Request::Complete`], best first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Vec<Completion>>,
    /// The time from the request to this reply.
    #[serde(skip)]
    pub elapsed: Duration,
}

impl Reply {
    pub(crate) fn failed(status: Status, message: impl ToString) -> Self {
        Self { status, message: Some(message.to_string()), ..Self::default() }
    }

    /// What is shown of it when nobody waits for it.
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

    /// [`Self::message`], unless a diagnostic says the same and shows where.
    pub fn unexplained(&self) -> Option<&str> {
        let is_explained = self.diagnostics.iter().any(|one| one.level == Level::Error);
        self.message.as_deref().filter(|_| !is_explained)
    }
}

fn as_one_text<S: Serializer>(output: &[Output], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&output.iter().map(|piece| &*piece.text).collect::<String>())
}

/// A reply that is yet to come. Dropping it discards the reply; the request still runs.
#[derive(Debug)]
pub struct Pending(pub(crate) Receiver<Reply>);

impl Pending {
    /// The reply, once an update of the console has produced it. Never waits.
    pub fn try_take(&self) -> Option<Reply> {
        self.0.try_recv().ok()
    }
}
