//! Receives the compiler's messages, and holds the results until the game's thread collects them.
//! This runs on other threads, except when an embedded compiler answers a question at once.

#![expect(unsafe_code, reason = "it passes the precondition of loading on")]

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sideline_api::runtime::literal::Value;
use sideline_api::runtime::output::{self, OutputKind};
use sideline_common::messages::library::{Exports, Library, LoadError};
use sideline_common::messages::line::{BuiltLine, LineId, Literal};
use sideline_common::messages::reload::{Batch, Cause};
use sideline_common::messages::schema::Schema;
use sideline_common::messages::{Answer, GameEnd, QuestionId, ToGame};

use super::Waker;
use crate::live::load::{Libraries, LineCode};
use crate::types::reply::{Reply, Status};

/// A line that is ready to run.
pub struct Line {
    pub built: BuiltLine,
    pub code: Arc<LineCode>,
    pub literals: Vec<Value>,
    release: Sender<LineId>,
}

impl Drop for Line {
    fn drop(&mut self) {
        let _ = self.release.send(self.built.id);
    }
}

/// The result of building a text: the reply so far, and the line to run if there is one.
pub struct Built {
    pub reply: Reply,
    pub line: Option<Arc<Line>>,
    pub schema: Option<Arc<Schema>>,
}

type Callback = Box<dyn FnOnce(Built) + Send>;

pub struct Inbox {
    pub libraries: Libraries,
    waker: Waker,
    release: Sender<LineId>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    awaited: HashMap<QuestionId, Callback>,
    scans: VecDeque<(Cause, Result<Batch, String>)>,
    /// The string literals that were passed to lines. They are leaked, because a line may keep a
    /// literal forever.
    texts: HashSet<&'static str>,
    /// The reason why there is no compiler any more.
    ending: Option<String>,
}

impl Inbox {
    pub fn new(waker: Waker, release: Sender<LineId>) -> Self {
        Self { libraries: Libraries::default(), waker, release, state: Mutex::default() }
    }

    /// Registers the callback for an answer. Returns false if there is no compiler, in which case
    /// `done` has already been called with a refusal.
    pub fn expect(&self, id: QuestionId, done: Callback) -> bool {
        let mut state = self.state();
        let Some(reason) = state.ending.clone() else {
            state.awaited.insert(id, done);
            return true;
        };
        drop(state);
        done(refusal(&reason));
        false
    }

    pub fn next_scan(&self) -> Option<(Cause, Result<Batch, String>)> {
        self.state().scans.pop_front()
    }

    pub fn ending(&self) -> Option<String> {
        self.state().ending.clone()
    }

    /// Refuses all pending and future questions with this reason.
    pub fn close(&self, reason: String) {
        output::write_line(OutputKind::Warn, format_args!("No new code can be built: {reason}."));
        let awaited = {
            let mut state = self.state();
            state.ending = Some(reason.clone());
            std::mem::take(&mut state.awaited)
        };
        awaited.into_values().for_each(|done| done(refusal(&reason)));
        self.waker.wake();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn line_of(&self, built: BuiltLine) -> Option<Arc<Line>> {
        let texts = &mut self.state().texts;
        let literals = built.literals.iter().map(|literal| match *literal {
            Literal::Integer(bits) => Value::Integer(bits),
            Literal::Float(single, double) => Value::Float(single, double),
            Literal::Bool(truth) => Value::Bool(truth),
            Literal::Text(ref text) => {
                let kept = texts.get(&**text).copied().unwrap_or_else(|| text.clone().leak());
                texts.insert(kept);
                Value::Text(kept)
            }
        });
        let (literals, code) = (literals.collect(), self.libraries.line(built.library)?);
        Some(Arc::new(Line { built, code, literals, release: self.release.clone() }))
    }
}

impl GameEnd for Inbox {
    fn send(&self, message: ToGame) {
        match message {
            ToGame::Answer(id, answer) => {
                let Answer { mut reply, line } = *answer;
                let (schema, line) =
                    (reply.schema.take().map(Arc::from), line.and_then(|it| self.line_of(it)));
                let built = Built { reply: Reply::of(reply), line, schema };
                let done = self.state().awaited.remove(&id);
                if let Some(done) = done {
                    done(built);
                }
            }
            ToGame::Scanned(cause, batch) => self.state().scans.push_back((cause, batch)),
            ToGame::Warn(text) => output::write_line(OutputKind::Warn, format_args!("{text}")),
        }
        self.waker.wake();
    }

    unsafe fn load(&self, library: Library) -> Result<Exports, LoadError> {
        // SAFETY: the caller makes the same promise.
        unsafe { self.libraries.load(library) }
    }
}

fn refusal(reason: &str) -> Built {
    Built { reply: Reply::failed(Status::Refused, reason), line: None, schema: None }
}
