//! The thread that builds, so that the game's thread never waits for a tool or the disk.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use crate::blueprint::Blueprint;
use crate::builder::{Builder, Built};
use crate::compile::Patience;
use crate::options::Options;
use crate::reply::{Reply, Status};

/// The parser recurses. This is address space: only what a deep line touches is ever memory.
const STACK_SIZE: usize = 256 << 20;

type Waker = Box<dyn Fn() + Send>;

struct Job {
    source: String,
    done: Sender<Built>,
}

#[derive(Default)]
struct Shared {
    is_closing: AtomicBool,
    waker: Mutex<Option<Waker>>,
}

pub struct Worker {
    jobs: Option<Sender<Job>>,
    thread: Option<JoinHandle<()>>,
    shared: Arc<Shared>,
}

impl Worker {
    pub fn start(blueprint: Arc<Blueprint>, options: Options) -> Self {
        let (jobs, inbox) = mpsc::channel();
        let shared = Arc::new(Shared::default());
        let for_thread = shared.clone();
        let thread = thread::Builder::new().name("sideline-build".into()).stack_size(STACK_SIZE);
        let thread =
            thread.spawn(move || work(Builder::new(blueprint, options), &inbox, &for_thread));
        Self { jobs: Some(jobs), thread: thread.ok(), shared }
    }

    /// The channel closes without an answer if the thread could not be started.
    pub fn build(&self, source: String) -> Receiver<Built> {
        let (done, built) = mpsc::channel();
        if let Some(jobs) = &self.jobs {
            let _ = jobs.send(Job { source, done });
        }
        built
    }

    pub fn set_waker(&self, waker: Waker) {
        *self.shared.waker.lock().unwrap_or_else(PoisonError::into_inner) = Some(waker);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.is_closing.store(true, Ordering::Relaxed);
        self.jobs = None;
        // It only has to end its tools and remove its folders.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn work(mut builder: Builder, inbox: &Receiver<Job>, shared: &Shared) {
    let mut is_closing = || shared.is_closing.load(Ordering::Relaxed);
    loop {
        builder.get_ready(&mut Patience::new(&mut is_closing));
        let Ok(job) = inbox.recv() else { return };
        let build = || builder.build(&job.source, &mut Patience::new(&mut is_closing));
        let built = panic::catch_unwind(AssertUnwindSafe(build)).unwrap_or_else(|_| {
            Built::Reply(Reply::failed(
                Status::Refused,
                "this line met a bug in the console; nothing ran",
            ))
        });
        let _ = job.done.send(built);
        if let Some(wake) = &*shared.waker.lock().unwrap_or_else(PoisonError::into_inner) {
            wake();
        }
    }
}
