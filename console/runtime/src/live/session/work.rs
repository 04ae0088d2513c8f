//! What a request is waiting for.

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
use crate::types::pin::PinKind;
use crate::types::reply::{Reply, Status};

/// Each with where it comes from, for a message.
pub type Lines = Vec<(String, String)>;

pub enum Work {
    /// It waits for its turn: what comes before it may change what it means.
    Line(String),
    Building(Receiver<Built>),
    Recent(Arc<Line>),
    /// The line has run, and since then its reply waits for more diagnostics.
    Ran(Box<Reply>, FollowUp, Instant),
    Command(String),
    Pin(PinKind, Receiver<Built>),
    /// The compiler's answer, whose value is a command's text.
    Asked(Receiver<Reply>),
    Forgetting(Vec<String>, Receiver<Reply>),
    /// A reply whose value is a command's text.
    Text(Receiver<Reply>),
    Errand(Receiver<Ending>),
    Reading(Receiver<Result<Lines, String>>),
    /// The order is taken out when it is given.
    Reload(Option<Order>),
}

/// An editor may have put one before pasted text.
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

    /// Whether nothing has come of it yet, so that an interrupt can drop it.
    pub fn can_be_dropped(&self) -> bool {
        matches!(
            self,
            Self::Line(_) | Self::Building(_) | Self::Recent(_) | Self::Pin(..) | Self::Asked(_)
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

/// The game's thread does not wait for the disk.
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
