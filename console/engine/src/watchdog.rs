//! The thread that notices when a line has run past its time.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use sideline_api::runtime::watch;

#[derive(Clone, Copy, Default)]
enum Order {
    #[default]
    Rest,
    Watch {
        line: u64,
        deadline: Instant,
    },
    End,
}

#[derive(Default)]
struct Shared {
    order: Mutex<Order>,
    changed: Condvar,
}

impl Shared {
    fn order(&self) -> MutexGuard<'_, Order> {
        self.order.lock().unwrap_or_else(PoisonError::into_inner)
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

    pub fn watch(&self, line: u64, deadline: Instant) {
        *self.0.order() = Order::Watch { line, deadline };
        self.0.changed.notify_one();
    }

    /// Once this has returned, no alarm is raised.
    pub fn rest(&self) {
        *self.0.order() = Order::Rest;
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        *self.0.order() = Order::End;
        self.0.changed.notify_one();
    }
}

fn work(shared: &Shared) {
    let mut order = shared.order();
    loop {
        match *order {
            Order::End => return,
            Order::Rest => {
                order = shared.changed.wait(order).unwrap_or_else(PoisonError::into_inner)
            }
            Order::Watch { line, deadline } => {
                match deadline.checked_duration_since(Instant::now()) {
                    Some(left) => {
                        order = shared
                            .changed
                            .wait_timeout(order, left)
                            .unwrap_or_else(PoisonError::into_inner)
                            .0
                    }
                    None => {
                        watch::raise_alarm(line);
                        *order = Order::Rest;
                    }
                }
            }
        }
    }
}
