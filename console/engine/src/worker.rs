//! The thread that builds, so that the game's thread never waits for a tool or the disk.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::blueprint::Blueprint;
use crate::builder::{Builder, Built};
use crate::compile::Patience;
use crate::complete::{Completer, Library};
use crate::line::Typed;
use crate::options::Options;
use crate::platform::Cores;
use crate::reply::{Reply, Status};

/// The parser recurses. This is address space: only what a deep line touches is ever memory.
pub const STACK_SIZE: usize = 256 << 20;

/// How long it rests before it looks whether another tool can be started.
const UNTIL_NEXT_TOOL: Duration = Duration::from_millis(10);

type Wake = Box<dyn Fn() + Send>;

/// Tells a game that sleeps that a build has finished.
#[derive(Clone, Default)]
pub struct Waker(Arc<Mutex<Option<Wake>>>);

impl Waker {
    pub fn set(&self, wake: Wake) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(wake);
    }

    pub fn wake(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|wake| wake());
    }
}

struct Job<T> {
    typed: Typed,
    done: Sender<T>,
}

#[derive(Default)]
struct Inbox {
    lines: VecDeque<Job<Built>>,
    /// They wait until there is no line. The flag is for `:doc`.
    questions: Vec<(Job<Reply>, bool)>,
    /// It waits until there is nothing else.
    draft: Option<Job<Reply>>,
    is_closing: bool,
}

#[derive(Default)]
struct Shared {
    inbox: Mutex<Inbox>,
    filled: Condvar,
    waker: Waker,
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
    /// With no compilers `waiting`, it starts no tool until it is first asked for something.
    pub fn start(
        blueprint: Arc<Blueprint>,
        options: Options,
        waker: Waker,
        waiting: usize,
    ) -> Self {
        let shared = Arc::new(Shared { waker, ..Shared::default() });
        let for_thread = shared.clone();
        let thread = thread::Builder::new().name("sideline-build".into()).stack_size(STACK_SIZE);
        let thread = thread.spawn(move || {
            work(Builder::new(blueprint, options, waiting), &for_thread, waiting > 0)
        });
        Self { thread: thread.ok(), shared, cores: Cores::new() }
    }

    pub fn build(&self, typed: Typed) -> Receiver<Built> {
        let (done, built) = mpsc::channel();
        self.post(Job { typed, done }, |inbox, job| inbox.lines.push_back(job));
        built
    }

    pub fn draft(&self, typed: Typed) -> Receiver<Reply> {
        let (done, reply) = mpsc::channel();
        self.post(Job { typed, done }, |inbox, job| {
            inbox.draft.replace(job).into_iter().for_each(give_up)
        });
        reply
    }

    /// The text ends at the cursor, or names what `:doc` is to show.
    pub fn ask(&self, typed: Typed, is_for_docs: bool, done: Sender<Reply>) {
        self.post(Job { typed, done }, |inbox, job| {
            inbox
                .questions
                .extract_if(.., |(_, is_for_docs)| !*is_for_docs)
                .for_each(|(older, _)| give_up(older));
            inbox.questions.push((job, is_for_docs));
        });
    }

    fn post<T: From<Reply>>(&self, job: Job<T>, put: impl FnOnce(&mut Inbox, Job<T>)) {
        let Some(thread) = &self.thread else {
            let reason = "the console's building thread could not be started; restart the game";
            let _ = job.done.send(Reply::failed(Status::Refused, reason).into());
            return;
        };
        self.cores.make_way(thread);
        put(&mut self.shared.inbox(), job);
        self.shared.filled.notify_one();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.inbox().is_closing = true;
        self.shared.filled.notify_one();
        // It only has to end its tools and remove its folders.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn work(mut builder: Builder, shared: &Shared, mut keeps_ready: bool) {
    let mut library = Library::default();
    let mut is_closing = || shared.inbox().is_closing;
    loop {
        let is_ready = !std::mem::replace(&mut keeps_ready, true)
            || builder.get_ready(&mut Patience::new(&mut is_closing));
        let is_idle = |inbox: &mut Inbox| {
            inbox.lines.is_empty()
                && inbox.questions.is_empty()
                && inbox.draft.is_none()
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
            if let Some(built) =
                survive(|| builder.build(&job.typed, &mut Patience::new(&mut is_closing)))
            {
                let _ = job.done.send(built);
            }
        } else if !inbox.questions.is_empty() {
            let (job, is_for_docs) = inbox.questions.remove(0);
            drop(inbox);
            let patience = &mut Patience::new(&mut is_closing);
            let mut completer = Completer {
                builder: &mut builder,
                library: &mut library,
                typed: &job.typed,
                patience,
            };
            match survive(|| if is_for_docs { completer.document() } else { completer.complete() })
            {
                Some(reply) => _ = job.done.send(reply),
                None => give_up(job),
            }
        } else if let Some(job) = inbox.draft.take() {
            drop(inbox);
            draft(&mut builder, job, shared);
            // A line that has joined it is not to wait for the start of tools.
            keeps_ready = shared.inbox().lines.is_empty();
        }
        shared.waker.wake();
    }
}

fn draft(builder: &mut Builder, job: Job<Reply>, shared: &Shared) {
    // Whatever comes next with the same text is better served by going on.
    let mut is_in_the_way = || {
        let inbox = shared.inbox();
        let next = inbox
            .lines
            .front()
            .map(|line| &line.typed)
            .or(inbox.draft.as_ref().map(|newer| &newer.typed));
        inbox.is_closing || next.is_some_and(|next| *next != job.typed)
    };
    let reply = survive(|| builder.draft(&job.typed, &mut Patience::new(&mut is_in_the_way)));
    let mut inbox = shared.inbox();
    match reply {
        Some(reply) => {
            // A line that has joined it finds the build, but would have to fail all over again.
            if reply.status != Status::Ok
                && let Some(line) = inbox.lines.pop_front_if(|line| line.typed == job.typed)
            {
                let _ = line.done.send(reply.clone().into());
            }
            let _ = job.done.send(reply);
        }
        None if inbox.draft.is_some() => give_up(job),
        None => inbox.draft = Some(job),
    }
}

fn give_up(job: Job<Reply>) {
    let _ = job.done.send(Reply::failed(Status::Interrupted, "a newer request replaced it"));
}

fn survive<T: From<Reply>>(build: impl FnOnce() -> Option<T>) -> Option<T> {
    let bug = || Reply::failed(Status::Refused, "this line met a bug in the console; nothing ran");
    panic::catch_unwind(AssertUnwindSafe(build)).unwrap_or_else(|_| Some(bug().into()))
}
