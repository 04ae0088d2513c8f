//! The one time limit that the scripts, handlers and tasks of a frame share.

use std::cell::Cell;
use std::time::Duration;

/// What each call gets once the limit is used up. It is enough for any that does not hang too.
const OVERTIME_SLICE: Duration = Duration::from_millis(20);
/// The most that those moments may add up to.
const LONGEST_OVERTIME: Duration = Duration::from_secs(1);
/// What a call that cannot wait for the next frame gets after that.
const FINAL_SLICE: Duration = Duration::from_millis(2);

/// How much of the frame's time has been used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// Some of the limit is left.
    #[default]
    InTime,
    /// The limit is used up, and each further call gets only a moment.
    Overtime,
    /// Those moments are used up too. Whatever can wait is left for the next frame.
    OutOfTime,
}

/// The account of one frame.
#[derive(Default)]
pub struct FrameTime {
    pace: Cell<Pace>,
    spent: Cell<Duration>,
    /// What had been spent when the overtime began.
    overtime_from: Cell<Duration>,
}

impl FrameTime {
    /// Call as a frame begins.
    pub fn reset(&self) {
        self.pace.take();
        self.spent.take();
    }

    /// How much has been used so far.
    #[inline]
    pub fn pace(&self) -> Pace {
        self.pace.get()
    }

    /// The time of the calls that have ended.
    pub fn spent(&self) -> Duration {
        self.spent.get()
    }

    /// How long the next call may take.
    pub fn allowance(&self, limit: Option<Duration>) -> Option<Duration> {
        let slice = limit.map_or(OVERTIME_SLICE, |limit| limit.min(OVERTIME_SLICE));
        match self.pace() {
            Pace::InTime => Some(limit?.saturating_sub(self.spent()).max(slice)),
            Pace::Overtime => Some(slice),
            Pace::OutOfTime => Some(slice.min(FINAL_SLICE)),
        }
    }

    /// Call after each call, with the new total. One that `was_stopped` for its time ends the limit.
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
