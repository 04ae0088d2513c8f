use std::time::{Duration, Instant};

/// No panic takes this long.
const HANG: Duration = Duration::from_millis(50);

/// One call into each copy of a script. After a hang the rest are left out, since each could hold
/// up the game for as long again.
#[derive(Default)]
pub struct Round {
    first_failure: Option<String>,
    has_hung: bool,
    left_out: usize,
}

impl Round {
    /// Tells whether it made the call.
    pub fn call(&mut self, call: impl FnOnce() -> Result<(), String>) -> bool {
        if self.has_hung {
            self.left_out += 1;
            return false;
        }
        // Only the console stops a hang, and a game that is shipped for the web has no clock.
        let started = cfg!(feature = "live").then(Instant::now);
        if let Err(failure) = call() {
            self.has_hung = started.is_some_and(|started| started.elapsed() >= HANG);
            self.first_failure.get_or_insert(failure);
        }
        true
    }

    /// The report, if there is one.
    pub fn end(self) -> Option<String> {
        self.first_failure.map(|failure| match self.left_out {
            0 => failure,
            count => format!("{failure}\n  {count} more of its entities went without that call."),
        })
    }
}
