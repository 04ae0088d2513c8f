//! The thread that notices when a line has run past its time.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use sideline_api::runtime::watch;

#[derive(Default)]
struct Orders {
    /// A line and its deadline.
    watched: Option<(u64, Instant)>,
    /// Until then the thread need not be woken, which spares each script's update a system call.
    wakes_at: Option<Instant>,
    is_closing: bool,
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
        // A system that has no thread to spare has none for building either, so no line will run.
        let _ =
            thread::Builder::new().name("sideline-watch".into()).spawn(move || work(&for_thread));
        Self(shared)
    }

    /// Once this has returned, no alarm is raised for what was watched before.
    pub fn watch(&self, watched: Option<(u64, Instant)>) {
        let mut orders = self.0.orders();
        orders.watched = watched;
        if let Some((_, deadline)) = watched
            && orders.wakes_at.is_none_or(|planned| deadline < planned)
        {
            orders.wakes_at = Some(deadline);
            self.0.changed.notify_one();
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
        let now = Instant::now();
        if let Some((line, _)) = orders.watched.take_if(|(_, deadline)| *deadline <= now) {
            watch::raise_alarm(line);
        }
        let planned = orders.wakes_at.filter(|&planned| planned > now);
        orders.wakes_at = orders.watched.map(|(_, deadline)| deadline).or(planned);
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
