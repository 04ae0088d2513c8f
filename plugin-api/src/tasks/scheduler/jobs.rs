//! Advances and halts the jobs of tasks.

use crate::call::context::Call;
use crate::tasks::scheduler::queues::Task;
use crate::tasks::task::job::Job;
use crate::tasks::task::lease;
use crate::tasks::task::slot::CallSite;

impl Job {
    /// Advances the job by one frame, and returns its result once it is complete. `task` must be
    /// the current task.
    pub fn advance(&self, task: &Task, at: CallSite, dt: f32) -> Option<Vec<u8>> {
        let entity = self.actor.as_ref().map(|actor| actor.present(at));
        if entity.is_some_and(|entity| task.scheduler.locks.holder(entity, task).is_some()) {
            return None;
        }
        self.is_active.set(true);
        let advance = |call: Call<'_>| self.work.borrow_mut().advance(call, entity, dt);
        let result = task.state.unrecorded(|| lend(task, advance)).flatten();
        self.is_active.set(result.is_none());
        result
    }

    pub fn halt(&self, task: &Task) {
        let Some(entity) = self.entity().filter(|_| self.is_active.take()) else { return };
        let halt = |call: Call<'_>| {
            if (task.scheduler.lookup.get().has)(call.game, entity) {
                self.work.borrow_mut().halt(call, entity);
            }
        };
        task.state.unrecorded(|| lend(task, halt));
    }
}

/// Lends the game to `body` on behalf of the task's owner. Returns `None` if the game is not
/// available.
pub fn lend<T>(task: &Task, body: impl FnOnce(Call<'_>) -> T) -> Option<T> {
    lease::borrow(|mut call| body(call.for_member(task.owner.as_ref())))
}
