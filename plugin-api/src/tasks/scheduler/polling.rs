//! Polls tasks under a guard, and cleans up after those that end.

use std::rc::Rc;

use crate::base::output::{self, OutputKind};
use crate::call::context::Call;
use crate::limits::frame_time::Pace;
use crate::limits::watch;
use crate::tasks::scheduler::actors::look_up_late_handles;
use crate::tasks::scheduler::queues::{Due, Outer, Scheduler, Task, current_task};
use crate::tasks::task::slot::{CallSite, Kind, Slot};
use crate::tasks::task::{lease, prefetch};

/// The most guards that one batch of tasks uses. A guard costs more than a resume, so in a larger
/// batch several tasks share one.
const MOST_GUARDS: usize = 64;

impl Scheduler {
    pub(super) fn run_all(&self, due: Vec<Due>, dt: f32) {
        self.sweep();
        let (share, mut due) = (due.len().div_ceil(MOST_GUARDS), due.into_iter());
        let frame = &self.events.0.supervisor.frame;
        while due.len() > 0 && frame.pace() != Pace::OutOfTime {
            let (mut running, share) = (None, if frame.pace() == Pace::InTime { share } else { 1 });
            let ended = self.guarded(&mut || {
                for _ in 0..share {
                    prefetch::upcoming(due.as_slice());
                    let Some(one) = due.next() else { break };
                    self.visit(running.insert(one), dt);
                    if watch::is_overdue() {
                        break;
                    }
                }
            });
            if let Some(Due { task, .. }) = running {
                ended.unwrap_or_else(|failure| self.fail(&task, &failure));
                if frame.pace() == Pace::OutOfTime {
                    self.end_family_of(&task);
                }
            }
            self.sweep();
        }
        self.each_frame.borrow_mut().extend(due);
    }

    /// Ends the family of the task that was running when the frame ran out of time completely. That
    /// task is one of a flood, and the others would use up every later frame too.
    #[cold]
    fn end_family_of(&self, last: &Task) {
        let unit =
            |task: &Task| task.owner.as_ref().map(|owner| owner.unit.as_ref().map(Rc::as_ptr));
        let count = self.kill_if(|task| task.family == last.family && unit(task) == unit(last));
        if count > 0 {
            let report = format_args!(
                "{count} tasks that were started along with {last} have ended, since they had used \
                 up the frame's time; `:timeout` sets the limit"
            );
            output::write_line(OutputKind::Error, report);
        }
    }

    #[inline]
    fn visit(&self, Due { task, serial, .. }: &Due, dt: f32) {
        if task.is_ended.get() {
            return;
        }
        task.enter();
        if !task.state.wake_frame_wait(*serial) {
            self.visit_slot(task, *serial, dt);
        } else if task.poll().is_ready() {
            self.finish(task);
        }
    }

    #[inline(never)]
    fn visit_slot(&self, task: &Rc<Task>, serial: u64, dt: f32) {
        let mut state = task.state.borrow_mut();
        let value = match state.slot(serial) {
            None if serial != 0 => return,
            Some(Slot { kind: Kind::Sequence(cursor), .. }) => cursor.target.take(),
            Some(Slot { kind: Kind::Work(job), at, .. }) => {
                let (job, at) = (job.clone(), *at);
                drop(state);
                return match job.advance(task, at, dt) {
                    Some(value) => self.resume(task, serial, value),
                    None => self.arm_for_frame(task, serial),
                };
            }
            _ => Vec::new(),
        };
        drop(state);
        self.resume(task, serial, value);
    }

    /// Ends one of the task's waits with a value, and polls it. `task` must be the current task.
    #[inline]
    pub(crate) fn resume(&self, task: &Rc<Task>, serial: u64, value: Vec<u8>) {
        if task.resume(serial, value).is_ready() {
            self.finish(task);
        }
    }

    #[cold]
    fn finish(&self, task: &Rc<Task>) {
        self.kill(task);
        self.dispose(task);
    }

    /// Runs some code of one task, outside a frame.
    pub(crate) fn run_one(&self, call: Call<'_>, task: &Rc<Task>, body: impl FnOnce()) {
        if !task.is_ended.get() {
            lease::offer(call, || {
                self.attempt(task, body).unwrap_or_else(|failure| self.fail(task, &failure));
                self.sweep();
            });
        }
    }

    pub(crate) fn attempt(&self, task: &Rc<Task>, body: impl FnOnce()) -> Result<(), String> {
        let mut body = Some(body);
        self.guarded(&mut || {
            task.enter();
            body.take().into_iter().for_each(|body| body());
        })
    }

    fn guarded(&self, body: &mut dyn FnMut()) -> Result<(), String> {
        let (_outer, supervisor) = (Outer(current_task()), &self.events.0.supervisor);
        supervisor.on_behalf_of(None, || supervisor.guarded(body))
    }

    fn fail(&self, task: &Rc<Task>, failure: &str) {
        match task.failure.take() {
            Some((at, reason)) => self.report_error(task, at, &reason),
            None => output::write_line(OutputKind::Error, format_args!("{task} {failure}")),
        }
        self.kill(task);
    }

    pub(crate) fn report_error(&self, task: &Task, at: CallSite, reason: &str) {
        let place = self.describe(at);
        output::write_line(OutputKind::Error, format_args!("{task} failed at {place}: {reason}"));
    }

    fn dispose(&self, task: &Rc<Task>) {
        drop(task.future.take());
        // Release the waits and locks that were moved out of the future, or leaked.
        while let Some(slot) = { task.state.borrow_mut().slots.pop() } {
            self.disarm(task, slot);
        }
        while let Some(hold) = { task.state.borrow_mut().holds.pop() } {
            self.release(task, &hold);
        }
    }

    /// Drops the futures of the tasks that have ended, and halts the jobs that have stopped.
    pub(crate) fn sweep(&self) {
        look_up_late_handles();
        while let Some(task) = { self.killed.borrow_mut().pop_front() } {
            // If a `Drop` panics, the next attempt cleans up the rest.
            while task.is_holding_anything()
                && let Err(failure) = self.attempt(&task, || self.dispose(&task))
            {
                self.fail(&task, &format!("had ended, and a `Drop` of it {failure}"));
            }
        }
        while let Some((task, job)) = { self.halts.borrow_mut().pop_front() } {
            let halt = || {
                job.halt(&task);
                drop(job);
            };
            self.attempt(&task, halt).unwrap_or_else(|failure| self.fail(&task, &failure));
        }
    }
}
