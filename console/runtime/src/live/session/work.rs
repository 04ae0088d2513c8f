//! The states that a queued request can be in.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use sideline_api::Errand;
use sideline_api::runtime::Ending;
use sideline_common::messages::reload::Order;

use crate::live::command_text;
use crate::live::link::{Built, Line, Waker};
use crate::live::run::runner::FollowUp;
use crate::live::saved::read_script;
use crate::live::undo::Direction;
use crate::types::pin::PinKind;
use crate::types::reply::{Reply, Status};

/// The lines of a file or an alias, each preceded by its location, for error messages.
pub type Lines = Vec<(String, String)>;

pub enum Work {
    /// A line that is not built until its turn, because earlier requests may change its meaning.
    Line(String),
    Building(Receiver<Built>),
    Recent(Arc<Line>),
    /// The line may change the game, and waits until the game's types are known.
    Built(Option<Box<Built>>),
    Undoing(Direction),
    Keeping(String),
    /// Waits until the source has the value of this place.
    Kept(String, Receiver<Reply>),
    /// The line has run, and its reply has been waiting for more diagnostics since that instant.
    Ran(Box<Reply>, FollowUp, Instant),
    Command(String),
    Pin(PinKind, String, Receiver<Built>),
    /// Waits for the compiler's answer, whose value is a command's text.
    Asked(Receiver<Reply>),
    Forgetting(Vec<String>, Receiver<Reply>),
    /// Waits for a reply from another thread, whose value is a command's text.
    Text(Receiver<Reply>),
    Errand(Receiver<Ending>),
    Reading(Receiver<Result<Lines, String>>),
    /// The order becomes `None` once it has been passed to the reloader.
    Reload(Option<Order>),
}

/// Removes a byte order mark, which an editor may have put before pasted text.
pub fn without_bom(source: &str) -> &str {
    source.trim_start_matches('\u{feff}')
}

impl Work {
    pub fn of_text(source: &str) -> Self {
        match without_bom(source) {
            source if command_text::split(source).is_some() => Self::Command(source.into()),
            source => Self::Line(source.into()),
        }
    }

    /// Returns whether the work has not yet changed the game, so that an interrupt can drop it.
    pub fn can_be_dropped(&self) -> bool {
        matches!(
            self,
            Self::Line(_)
                | Self::Building(_)
                | Self::Recent(_)
                | Self::Built(_)
                | Self::Undoing(_)
                | Self::Keeping(_)
                | Self::Pin(..)
                | Self::Asked(_)
                | Self::Forgetting(..)
        )
    }

    pub fn read(file: PathBuf, waker: &Waker) -> Self {
        Self::Reading(aside(waker, move || {
            let lines = read_script(&file)?.into_iter();
            Ok(lines.map(|(row, line)| (format!("{}:{row}", file.display()), line)).collect())
        }))
    }

    pub fn of_errand(errand: Errand, waker: &Waker) -> Self {
        Self::Errand(aside(waker, || errand.wait()))
    }

    pub fn say(
        job: impl FnOnce() -> Result<String, String> + Send + 'static,
        waker: &Waker,
    ) -> Self {
        Self::Text(aside(waker, || match job() {
            Ok(text) => Reply { value: Some(text), ..Reply::default() },
            Err(reason) => Reply::failed(Status::Error, reason),
        }))
    }
}

/// Runs a job on a new thread, so that the game's thread does not wait for the disk.
fn aside<T: Send + 'static>(
    waker: &Waker,
    job: impl FnOnce() -> T + Send + 'static,
) -> Receiver<T> {
    let ((done, result), waker) = (mpsc::channel(), waker.clone());
    std::thread::spawn(move || {
        let _ = done.send(job());
        waker.wake();
    });
    result
}
