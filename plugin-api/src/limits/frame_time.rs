//! The time limit that all the scripts, handlers and tasks of a frame share.

use std::cell::Cell;
use std::time::Duration;

/// The time that each call gets once the limit is used up. It is enough for a call that does not
/// hang as well.
const OVERTIME_SLICE: Duration = Duration::from_millis(20);
/// The most that the overtime slices of one frame may add up to.
const LONGEST_OVERTIME: Duration = Duration::from_secs(1);
/// The time that a call gets after the overtime, if it cannot wait for the next frame.
const FINAL_SLICE: Duration = Duration::from_millis(2);

/// How much of the frame's time has been used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// Some of the limit is left.
    #[default]
    InTime,
    /// The limit is used up, and each further call gets only a short slice of time.
    Overtime,
    /// The overtime is used up too. Whatever can wait is left for the next frame.
    OutOfTime,
}

/// Tracks the time that loaded code has used in one frame.
#[derive(Default)]
pub struct FrameTime {
    pace: Cell<Pace>,
    spent: Cell<Duration>,
    /// The time that had been spent when the overtime began.
    overtime_from: Cell<Duration>,
}

impl FrameTime {
    /// Resets the time used. Call it at the start of a frame.
    pub fn reset(&self) {
        self.pace.take();
        self.spent.take();
    }

    /// Returns how much of the limit has been used.
    #[inline]
    pub fn pace(&self) -> Pace {
        self.pace.get()
    }

    /// Returns the total time of the calls that have finished.
    pub fn spent(&self) -> Duration {
        self.spent.get()
    }

    /// Returns how long the next call may take.
    pub fn allowance(&self, limit: Option<Duration>) -> Option<Duration> {
        let slice = limit.map_or(OVERTIME_SLICE, |limit| limit.min(OVERTIME_SLICE));
        match self.pace() {
            Pace::InTime => Some(limit?.saturating_sub(self.spent()).max(slice)),
            Pace::Overtime => Some(slice),
            Pace::OutOfTime => Some(slice.min(FINAL_SLICE)),
        }
    }

    /// Records the new total after a call. If the call `was_stopped` for taking too long, the limit
    /// counts as used up.
    pub fn note(&self, spent: Duration, limit: Option<Duration>, was_stopped: bool) {
        self.spent.set(spent);
        let overtime = limit.map_or(LONGEST_OVERTIME, |limit| LONGEST_OVERTIME.min(limit / 2));
        match self.pace() {
            Pace::InTime if was_stopped || limit.is_some_and(|limit| spent >= limit) => {
                self.pace.set(Pace::Overtime);
                self.overtime_from.set(spent);
            }
            Pace::Overtime if spent.saturating_sub(self.overtime_from.get()) >= overtime => {
                self.pace.set(Pace::OutOfTime);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_that_all_hang_take_one_limit_and_half_again() {
        let (frame, limit) = (FrameTime::default(), Some(Duration::from_secs(2)));
        let mut calls = 0;
        while frame.pace() != Pace::OutOfTime {
            frame.note(frame.spent() + frame.allowance(limit).unwrap(), limit, true);
            calls += 1;
        }
        assert_eq!((calls, frame.spent()), (51, Duration::from_secs(3)));
        frame.reset();
        assert_eq!((frame.allowance(limit), frame.allowance(None)), (limit, None));
    }
}
