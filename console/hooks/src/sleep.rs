//! Limits the sleep of an event loop that the console cannot wake.

use std::cell::Cell;
use std::time::{Duration, Instant};

const LONGEST_SLEEP: Duration = Duration::from_millis(50);

std::thread_local!(static ALARM: Cell<Instant> = Cell::new(Instant::now()));

/// Returns the time until which the loop may sleep.
pub fn next_alarm() -> Instant {
    ALARM.set(Instant::now() + LONGEST_SLEEP);
    ALARM.get()
}

pub fn last_alarm() -> Instant {
    ALARM.get()
}

pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
