//! The thread that notices when a line has exceeded its time limit, or the user has asked to stop
//! it.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use sideline_api::runtime::watch;

/// An interrupt may arrive during a script's ordinary update, so it does not stop a call that ends
/// within this time.
const SPARED: Duration = Duration::from_millis(100);

/// One guarded call.
#[derive(Clone, Copy)]
pub struct Run {
    pub line: u64,
    pub started: Instant,
    pub deadline: Option<Instant>,
}

impl Run {
    pub fn starting_now(line: u64, time: Option<Duration>) -> Self {
        let started = Instant::now();
        Self { line, started, deadline: time.and_then(|time| started.checked_add(time)) }
    }
}

#[derive(Default)]
struct Orders {
    watched: Option<Run>,
    /// When the user last asked to stop what was running.
    interrupted_at: Option<Instant>,
    /// When the thread will next wake by itself. It need not be notified of a later deadline, which
    /// saves a system call for each script's update.
    wakes_at: Option<Instant>,
    is_closing: bool,
}

impl Orders {
    fn end_of(&self, run: Run) -> Option<Instant> {
        let asked = self.interrupted_at.filter(|&asked| asked >= run.started);
        asked.map(|_| run.started + SPARED).into_iter().chain(run.deadline).min()
    }
}

#[derive(Default)]
struct Shared {
    orders: Mutex<Orders>,
    changed: Condvar,
}

impl Shared {
    fn orders(&self) -> MutexGuard<'_, Orders> {
        self.orders.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Watchdog(Arc<Shared>);

impl Watchdog {
    pub fn start() -> Self {
        let shared = Arc::new(Shared::default());
        let for_thread = shared.clone();
        // The error can be ignored: a system that cannot start this thread cannot start one for
        // building either, so no line will run.
        let _ =
            thread::Builder::new().name("sideline-watch".into()).spawn(move || work(&for_thread));
        Self(shared)
    }

    /// Sets the call to watch. Once this has returned, no alarm is raised for the previous one.
    pub fn watch(&self, watched: Option<Run>) {
        let mut orders = self.0.orders();
        orders.watched = watched;
        if let Some(end) = watched.and_then(|run| orders.end_of(run))
            && orders.wakes_at.is_none_or(|planned| end < planned)
        {
            orders.wakes_at = Some(end);
            self.0.changed.notify_one();
        }
    }

    pub fn is_overdue(&self, run: Run) -> bool {
        self.0.orders().end_of(run).is_some_and(|end| end <= Instant::now())
    }

    pub fn was_interrupted_since(&self, time: Instant) -> bool {
        self.0.orders().interrupted_at.is_some_and(|asked| asked >= time)
    }

    /// Returns a function that any thread can call to stop whatever is running at that moment.
    pub fn interrupter(&self) -> impl Fn() + Send + Sync + use<> {
        let shared = self.0.clone();
        move || {
            shared.orders().interrupted_at = Some(Instant::now());
            shared.changed.notify_one();
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.0.orders().is_closing = true;
        self.0.changed.notify_one();
    }
}

fn work(shared: &Shared) {
    let mut orders = shared.orders();
    while !orders.is_closing {
        let (now, end) = (Instant::now(), orders.watched.and_then(|run| orders.end_of(run)));
        if let Some(run) = orders.watched.take_if(|_| end.is_some_and(|end| end <= now)) {
            watch::raise_alarm(run.line);
        }
        orders.wakes_at = end.into_iter().chain(orders.wakes_at).find(|&time| time > now);
        orders = match orders.wakes_at {
            Some(then) => {
                shared
                    .changed
                    .wait_timeout(orders, then - now)
                    .unwrap_or_else(PoisonError::into_inner)
                    .0
            }
            None => shared.changed.wait(orders).unwrap_or_else(PoisonError::into_inner),
        };
    }
}
