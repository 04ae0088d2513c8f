//! Gets a page from rustdoc, for an item that macros declare or whose source is not at hand.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use sideline_common::messages::reply::{Reply, Status};
use sideline_common::messages::{GameEnd, ToGame};

use super::docs::Subject;
use super::memo::Memo;
use super::page::{self, Page};
use crate::build::builder::Builder;
use crate::build::caller::Caller;
use crate::game::obstacle::Obstacle;
use crate::rustc::{Deadline, Failure};
use crate::system::key::Key;

/// Where rustdoc puts the page that it was asked for.
const OUTPUT: &str = "line/documented";

/// How soon a newer request is noticed.
const POLL: Duration = Duration::from_millis(5);

/// What lasts from one request to the next.
#[derive(Default)]
pub struct Runs {
    /// The runs that an earlier request has stopped waiting for.
    pending: HashMap<Key, Receiver<Result<Page, String>>>,
    /// Why rustdoc failed in this request. It is not started again before the next one.
    failure: Option<String>,
    /// The last failure that was written to the console.
    shown: Option<String>,
}

pub struct Rustdoc<'a> {
    pub runs: &'a mut Runs,
    /// A builder that no line waits for.
    pub builder: Caller<'a>,
    pub runtime: &'a dyn GameEnd,
    /// On a graph like Bevy's a run takes many seconds, which must not hold up a newer request.
    pub is_replaced: &'a dyn Fn() -> bool,
}

impl Rustdoc<'_> {
    /// The page is empty if there is no such item or rustdoc has failed. Returns `None` if the request
    /// has been replaced.
    pub(super) fn page(&mut self, subject: Subject, known: &Memo<Page>) -> Option<Arc<Page>> {
        let Subject { file, key, .. } = subject;
        if let Some(page) = known.find(key).or(self.runs.failure.as_ref().map(|_| Arc::default())) {
            return Some(page);
        }
        let run = self.runs.pending.entry(key).or_insert_with(|| {
            self.builder.start(move |builder, deadline| document(builder, &file, deadline))
        });
        let ended = loop {
            match run.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) if (self.is_replaced)() => return None,
                Err(RecvTimeoutError::Timeout) => {}
                ended => break ended.ok(),
            }
        };
        self.runs.pending.remove(&key);
        let page = ended?.map_err(|failure| self.runs.failure = Some(failure));
        Some(page.map(|page| known.insert(key, page)).unwrap_or_default())
    }

    /// Ends a request. If rustdoc failed in it, the reply says why, and keeps what was found.
    pub(super) fn report(&mut self, reply: Reply) -> Reply {
        let Some(failure) = self.runs.failure.take() else { return reply };
        // The failure is printed because a list of completions has no place for a message. It is
        // printed only once, because each keystroke asks for a new list.
        let is_new = || self.runs.shown.replace(failure.clone()).as_ref() != Some(&failure);
        if reply.items.is_some().then(is_new) == Some(true) {
            self.runtime.send(ToGame::Warn(failure.clone()));
        }
        Reply { status: Status::Error, message: Some(failure), ..reply }
    }
}

fn document(
    builder: &mut Builder,
    file: &str,
    deadline: &mut Deadline<'_>,
) -> Option<Result<Page, String>> {
    Some(match builder.toolset.document(file, deadline) {
        Ok(folder) => {
            let file = page::file_in(&folder.path().join(OUTPUT), "Subject");
            Ok(file.and_then(|file| Page::read_file(&file)).unwrap_or_default())
        }
        Err(Failure::Cancelled) => return None,
        // The path names nothing.
        Err(Failure::Errors(errors)) if !errors[0].spans.is_empty() => Ok(Page::default()),
        Err(Failure::Errors(mut errors)) => {
            Err(Obstacle::RustdocFailed(errors.swap_remove(0).message).to_string())
        }
        Err(Failure::Obstacle(cause)) => Err(cause.to_string()),
    })
}
