//! Runs the thread that builds, so that the game's thread never waits for a tool or the disk.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use sideline_common::messages::reply::{Reply, Status};
use sideline_common::messages::{ClientId, GameEnd};

use super::drafts::{self, Draft, Guess};
use crate::build::arrival::ReachedPoint;
use crate::build::builder::{Builder, Built};
use crate::build::caller::Call;
use crate::codegen::Typed;
use crate::game::GameInfo;
use crate::rustc::Deadline;
use crate::system::Cores;
use crate::system::STACK_SIZE;
use crate::system::locked;

/// How long the thread sleeps before it checks whether another tool can be started.
const UNTIL_NEXT_TOOL: Duration = Duration::from_millis(10);

pub struct Job {
    pub typed: Typed,
    pub point: Option<Arc<ReachedPoint>>,
    pub client: ClientId,
    /// Receives the result. It is called once, on any thread.
    pub done: Box<dyn FnOnce(Built) + Send>,
}

/// The waiting work, in the order in which it is done.
#[derive(Default)]
pub struct Inbox {
    pub lines: VecDeque<Job>,
    pub calls: VecDeque<Call>,
    /// At most one draft for each client.
    pub drafts: VecDeque<Draft>,
    pub guesses: VecDeque<Guess>,
    /// Whether any draft has been queued so far.
    pub has_drafted: bool,
    pub is_closing: bool,
}

#[derive(Default)]
pub struct Shared {
    inbox: Mutex<Inbox>,
    filled: Condvar,
}

impl Shared {
    pub fn inbox(&self) -> MutexGuard<'_, Inbox> {
        locked(&self.inbox)
    }
}

/// Takes calls for a worker's builder, on any thread.
pub struct Mailbox(Arc<Shared>);

impl Mailbox {
    pub fn has_drafted(&self) -> bool {
        self.0.inbox().has_drafted
    }

    /// A call that comes too late is dropped, which its caller notices.
    pub fn call(&self, call: Call) {
        let mut inbox = self.0.inbox();
        if !inbox.is_closing {
            inbox.calls.push_back(call);
            self.0.filled.notify_one();
        }
    }
}

pub struct Worker {
    thread: Option<JoinHandle<()>>,
    shared: Arc<Shared>,
    cores: Cores,
}

impl Worker {
    /// Starts the thread. If `waiting` is zero, it starts no tool until its first request.
    pub fn start(game: Arc<GameInfo>, runtime: Arc<dyn GameEnd>, waiting: usize) -> Self {
        let shared = Arc::new(Shared::default());
        let for_thread = shared.clone();
        let thread = thread::Builder::new().name("sideline-build".into()).stack_size(STACK_SIZE);
        let thread = thread
            .spawn(move || work(Builder::new(game, runtime, waiting), &for_thread, waiting > 0));
        shared.inbox().is_closing = thread.is_err();
        Self { thread: thread.ok(), shared, cores: Cores::new() }
    }

    pub fn build(&self, job: Job) {
        self.post(job, |inbox, job| {
            // Typing has ended, and the next line will want the tools.
            inbox.guesses.clear();
            inbox.lines.push_back(job);
        });
    }

    pub fn draft(&self, job: Job) {
        let mut older = None;
        self.post(job, |inbox, job| older = drafts::add(inbox, job));
        older.into_iter().for_each(give_up);
    }

    pub fn mailbox(&self) -> Mailbox {
        Mailbox(self.shared.clone())
    }

    pub fn avoid(&self, core: usize) {
        self.thread.iter().for_each(|thread| self.cores.avoid(core, thread));
    }

    fn post(&self, job: Job, put: impl FnOnce(&mut Inbox, Job)) {
        if self.thread.is_none() {
            let reason = "the console's building thread could not be started; restart the game";
            return (job.done)(Reply::failed(Status::Refused, reason).into());
        }
        put(&mut self.shared.inbox(), job);
        self.shared.filled.notify_one();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.inbox().is_closing = true;
        self.shared.filled.notify_one();
        // Joining is quick, since the thread only has to end its tools and remove its folders.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn work(mut builder: Builder, shared: &Shared, mut keeps_ready: bool) {
    let mut is_closing = || shared.inbox().is_closing;
    loop {
        let is_ready = !std::mem::replace(&mut keeps_ready, true)
            || builder.get_ready(&mut Deadline::new(&mut is_closing));
        let is_idle = |inbox: &mut Inbox| {
            inbox.lines.is_empty()
                && inbox.calls.is_empty()
                && inbox.drafts.is_empty()
                && inbox.guesses.is_empty()
                && !inbox.is_closing
        };
        let rest = if is_ready { Duration::MAX } else { UNTIL_NEXT_TOOL };
        let (mut inbox, waited) = shared
            .filled
            .wait_timeout_while(shared.inbox(), rest, is_idle)
            .unwrap_or_else(PoisonError::into_inner);
        if waited.timed_out() {
            continue;
        } else if inbox.is_closing {
            return inbox.calls.clear();
        } else if let Some(job) = inbox.lines.pop_front() {
            drop(inbox);
            let deadline = &mut Deadline::new(&mut is_closing);
            if let Some(built) = survive(|| {
                builder.enter(job.point.as_deref(), deadline)?;
                builder.build(&job.typed, deadline)
            }) {
                (job.done)(built);
            }
        } else if let Some(call) = inbox.calls.pop_front() {
            drop(inbox);
            let deadline = &mut Deadline::new(&mut is_closing);
            let _ = panic::catch_unwind(AssertUnwindSafe(|| call(&mut builder, deadline)));
        } else {
            drop(inbox);
            drafts::build_next(&mut builder, shared);
            // A line that was entered during the draft must not wait for tools to be started.
            let inbox = shared.inbox();
            keeps_ready = inbox.lines.is_empty() && inbox.calls.is_empty();
        }
    }
}

pub fn give_up(job: Job) {
    (job.done)(Reply::failed(Status::Interrupted, "a newer request replaced it").into());
}

pub fn survive<T: From<Reply>>(build: impl FnOnce() -> Option<T>) -> Option<T> {
    let bug = || Reply::failed(Status::Refused, "this line met a bug in the console; nothing ran");
    panic::catch_unwind(AssertUnwindSafe(build)).unwrap_or_else(|_| Some(bug().into()))
}
