//! Handles Ctrl+C while a line is in progress. At the prompt itself, the line editor reads that
//! key.

use std::process;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sideline::Interrupter;

/// The exit status that a shell reports for a process that was ended by Ctrl+C.
const INTERRUPTED: i32 = 130;

/// A line that has not stopped after this long cannot be stopped, so another Ctrl+C ends the
/// process.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default)]
enum Line {
    #[default]
    None,
    UnderWay,
    InterruptedAt(Instant),
}

/// Makes Ctrl+C interrupt the line that is in progress. If there is none, it ends the process as
/// usual.
#[derive(Clone, Default)]
pub struct CtrlC(Arc<Mutex<Line>>);

impl CtrlC {
    /// A process has one handler, so this fails if it is called twice.
    pub fn install(&self, interrupter: Interrupter) -> std::io::Result<()> {
        let this = self.clone();
        let handler = move || {
            let mut line = this.line();
            match *line {
                Line::UnderWay => *line = Line::InterruptedAt(Instant::now()),
                Line::InterruptedAt(first) if first.elapsed() < PATIENCE => {}
                _ => process::exit(INTERRUPTED),
            }
            interrupter.interrupt();
        };
        ctrlc::set_handler(handler).map_err(std::io::Error::other)
    }

    /// Call this with true when a line is sent, and with false when its reply arrives.
    pub fn set_under_way(&self, is_under_way: bool) {
        *self.line() = if is_under_way { Line::UnderWay } else { Line::None };
    }

    /// Whether Ctrl+C was pressed since the line was sent.
    pub fn was_pressed(&self) -> bool {
        matches!(*self.line(), Line::InterruptedAt(_))
    }

    fn line(&self) -> MutexGuard<'_, Line> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
