//! The scheduler's entry points: a frame, the work between frames, and shutdown.

use std::any::Any;
use std::rc::Rc;

use crate::call::context::Call;
use crate::tasks::scheduler::queues::{Due, Scheduler};
use crate::tasks::task::{actor, lease};

impl Scheduler {
    /// Advances game time by `dt` seconds, and runs the tasks whose waits are over, oldest task
    /// first. It does nothing unless `dt` is positive and finite.
    pub fn advance(&self, call: Call<'_>, dt: f32) {
        if dt <= 0.0 || !dt.is_finite() {
            return;
        }
        self.clock.update(|clock| clock + f64::from(dt));
        let due = self.take_due();
        if !due.is_empty() || self.locks.has_changed.get() {
            self.refresh_handles(call.game);
            lease::offer(call, || {
                if self.locks.has_changed.take() {
                    self.review_locks(&due);
                }
                self.run_all(due, dt);
            });
        }
    }

    /// Carries out the pending requests to start and end tasks. Returns whether there was anything
    /// to do.
    pub fn settle(self: &Rc<Self>, call: Call<'_>) -> bool {
        let has_work = !self.ready.borrow().is_empty()
            || !self.killed.borrow().is_empty()
            || !self.halts.borrow().is_empty()
            || self.routines.needs_review.get()
            || actor::has_late_handles();
        if has_work {
            lease::offer(call, || {
                self.sweep();
                self.start_pending();
                self.run_all(self.ready.take(), 0.0);
            });
        }
        self.family.set(self.last_id.get());
        has_work
    }

    /// Updates the actor handles that were looked up late. Call it before a typed line runs.
    pub fn refresh_handles(&self, game: &dyn Any) {
        actor::refresh_late_handles(game, self.lookup.get());
    }

    /// Ends every task. This is needed because each task keeps the scheduler alive. `call` is
    /// `None` if the game is gone already.
    pub fn close(&self, call: Option<Call<'_>>) {
        self.kill_if(|_| true);
        self.routines.clear();
        match call {
            Some(call) => lease::offer(call, || self.sweep()),
            None => self.sweep(),
        }
        drop((self.each_frame.take(), self.ready.take()));
    }

    fn take_due(&self) -> Vec<Due> {
        let mut due = self.each_frame.take();
        self.each_frame.borrow_mut().reserve(due.len());
        let (mut timers, now) = (self.timers.borrow_mut(), self.clock.get().to_bits());
        while let Some(timer) = timers.first_entry().filter(|timer| timer.key().0 <= now) {
            let ((_, id, serial), task) = timer.remove_entry();
            due.push(Due { id, serial, task });
        }
        let tasks = self.tasks.borrow();
        due.extend(self.woken.1.try_iter().filter_map(|id| Some(Due::new(tasks.get(&id)?, 0))));
        due.sort_unstable_by_key(|one| (one.id, one.serial));
        due
    }
}
