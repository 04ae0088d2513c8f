//! Runs the thread that builds, so that the game's thread never waits for a tool or the disk.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use sideline_common::messages::reply::{Reply, Status};
use sideline_common::messages::{ClientId, GameEnd};

use crate::build::arrival::ReachedPoint;
use crate::build::builder::{Builder, Built};
use crate::codegen::Typed;
use crate::complete::{Completer, DocIndex};
use crate::game::GameInfo;
use crate::rustc::Deadline;
use crate::system::Cores;
use crate::system::STACK_SIZE;

/// How long the thread sleeps before it checks whether another tool can be started.
const UNTIL_NEXT_TOOL: Duration = Duration::from_millis(10);

pub struct Job {
    pub typed: Typed,
    pub point: Option<Arc<ReachedPoint>>,
    pub client: ClientId,
    /// Receives the result. It is called once, on any thread.
    pub done: Box<dyn FnOnce(Built) + Send>,
}

#[derive(Default)]
struct Inbox {
    lines: VecDeque<Job>,
    /// Requests for completions and docs, which wait until there is no line to build. The flag is
    /// true for `:doc`.
    questions: Vec<(Job, bool)>,
    /// At most one draft for each client. Drafts wait until there is no other work.
    drafts: VecDeque<Job>,
    is_closing: bool,
}

#[derive(Default)]
struct Shared {
    inbox: Mutex<Inbox>,
    filled: Condvar,
}

impl Shared {
    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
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
        Self { thread: thread.ok(), shared, cores: Cores::new() }
    }

    pub fn build(&self, job: Job) {
        self.post(job, |inbox, job| inbox.lines.push_back(job));
    }

    pub fn draft(&self, job: Job) {
        let mut older = None;
        self.post(job, |inbox, job| {
            let at = inbox.drafts.iter().position(|it| it.client == job.client);
            older = at.and_then(|at| inbox.drafts.remove(at));
            inbox.drafts.push_back(job);
        });
        older.into_iter().for_each(give_up);
    }

    /// Queues a request for completions or docs. The job's text ends at the cursor, or names what
    /// `:doc` is to show.
    pub fn ask(&self, job: Job, is_for_docs: bool) {
        let mut older = Vec::new();
        self.post(job, |inbox, job| {
            let is_replaced = |(it, was_for_docs): &mut (Job, bool)| {
                !is_for_docs && !*was_for_docs && it.client == job.client
            };
            older.extend(inbox.questions.extract_if(.., is_replaced));
            inbox.questions.push((job, is_for_docs));
        });
        older.into_iter().for_each(|(job, _)| give_up(job));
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
    let (mut docs, mut documented) = (DocIndex::default(), builder.game.record);
    let mut is_closing = || shared.inbox().is_closing;
    loop {
        let is_ready = !std::mem::replace(&mut keeps_ready, true)
            || builder.get_ready(&mut Deadline::new(&mut is_closing));
        let is_idle = |inbox: &mut Inbox| {
            inbox.lines.is_empty()
                && inbox.questions.is_empty()
                && inbox.drafts.is_empty()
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
            return;
        } else if let Some(job) = inbox.lines.pop_front() {
            drop(inbox);
            let deadline = &mut Deadline::new(&mut is_closing);
            if let Some(built) = survive(|| {
                builder.enter(job.point.as_deref(), deadline)?;
                builder.build(&job.typed, deadline)
            }) {
                (job.done)(built);
            }
        } else if !inbox.questions.is_empty() {
            let (job, is_for_docs) = inbox.questions.remove(0);
            drop(inbox);
            let deadline = &mut Deadline::new(&mut is_closing);
            match survive(|| {
                builder.enter(job.point.as_deref(), deadline)?;
                if !std::ptr::eq(documented, builder.game.record) {
                    (docs, documented) = (DocIndex::default(), builder.game.record);
                }
                let mut completer = Completer {
                    builder: &mut builder,
                    docs: &mut docs,
                    typed: &job.typed,
                    deadline,
                };
                if is_for_docs { completer.document() } else { completer.complete() }
            }) {
                Some(reply) => (job.done)(reply.into()),
                None => give_up(job),
            }
        } else if let Some(job) = inbox.drafts.pop_front() {
            drop(inbox);
            draft(&mut builder, job, shared);
            // A line that was entered during the draft must not wait for tools to be started.
            keeps_ready = shared.inbox().lines.is_empty();
        }
    }
}

fn draft(builder: &mut Builder, job: Job, shared: &Shared) {
    let is_own = |other: &&Job| other.client == job.client;
    // The draft is not cancelled for a request with the same text, which is answered sooner by
    // letting it finish.
    let mut is_in_the_way = || {
        let inbox = shared.inbox();
        let next = inbox.lines.front().or(inbox.drafts.iter().find(is_own));
        inbox.is_closing || next.is_some_and(|next| next.typed != job.typed)
    };
    let reply = survive(|| {
        let deadline = &mut Deadline::new(&mut is_in_the_way);
        builder.enter(job.point.as_deref(), deadline)?;
        builder.draft(&job.typed, deadline)
    });
    let mut inbox = shared.inbox();
    let Some(reply) = reply else {
        if !inbox.drafts.iter().any(|other| is_own(&other)) {
            return inbox.drafts.push_front(job);
        }
        drop(inbox);
        return give_up(job);
    };
    // A waiting line with the same text would find a successful build, but would have to repeat a
    // failed one. So it gets the draft's failure.
    let joined = inbox.lines.pop_front_if(|it| reply.status != Status::Ok && it.typed == job.typed);
    drop(inbox);
    joined.into_iter().for_each(|line| (line.done)(reply.clone().into()));
    (job.done)(reply.into());
}

fn give_up(job: Job) {
    (job.done)(Reply::failed(Status::Interrupted, "a newer request replaced it").into());
}

fn survive<T: From<Reply>>(build: impl FnOnce() -> Option<T>) -> Option<T> {
    let bug = || Reply::failed(Status::Refused, "this line met a bug in the console; nothing ran");
    panic::catch_unwind(AssertUnwindSafe(build)).unwrap_or_else(|_| Some(bug().into()))
}
