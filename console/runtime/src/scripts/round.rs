//! Calls every instance of a script, and gives up after one of them hangs.

use std::time::{Duration, Instant};

/// A failed call that took this long counts as a hang, since no panic takes this long.
const HANG: Duration = Duration::from_millis(50);

/// One call to each instance of a script. After a hang the remaining instances are skipped, because
/// each could block the game for as long again.
#[derive(Default)]
pub struct Round {
    first_failure: Option<String>,
    has_hung: bool,
    left_out: usize,
}

impl Round {
    /// Makes the call unless an earlier one has hung, and returns whether it was made.
    pub fn call(&mut self, call: impl FnOnce() -> Result<(), String>) -> bool {
        if self.has_hung {
            self.left_out += 1;
            return false;
        }
        // The clock is read only with the console. Nothing else stops a hang, and a game that is
        // shipped for the web has no clock.
        let started = cfg!(feature = "live").then(Instant::now);
        if let Err(failure) = call() {
            self.has_hung = started.is_some_and(|started| started.elapsed() >= HANG);
            self.first_failure.get_or_insert(failure);
        }
        true
    }

    /// Returns the report of the first failure, if there was one.
    pub fn end(self) -> Option<String> {
        self.first_failure.map(|failure| match self.left_out {
            0 => failure,
            count => format!("{failure}\n  {count} more of its entities went without that call."),
        })
    }
}
