//! Starts the tasks that were waiting for their scripts.

use std::rc::Rc;

use crate::tasks::scheduler::actors::exists;
use crate::tasks::scheduler::queues::Scheduler;
use crate::tasks::scheduler::routines::warn;
use crate::tasks::scheduler::scripts::{Pending, PendingStage};
use crate::tasks::task::lease;

impl Scheduler {
    /// Starts the pending tasks whose scripts are running. It first waits until the scripts of all
    /// of them have been attached, because the order and the locks of the tasks depend on each
    /// other. The game must be on offer (see `lease`).
    pub(crate) fn start_pending(self: &Rc<Self>) {
        if !self.routines.needs_review.take() || self.ask_for_attachments() {
            return;
        }
        for (id, mut pending) in self.routines.pending.take() {
            let Pending { start, stage, .. } = &mut pending;
            match self.routines.find(start) {
                Some((member, Some(factory))) => self.continue_saved(id, pending, member, &factory),
                Some((member, None)) => warn(&format!(
                    "`{start}` cannot start: {member} has no task `{}`",
                    start.routine
                )),
                None if start.entity.is_some_and(|entity| !exists(entity)) => {}
                None => {
                    if self.routines.is_ready.get()
                        && std::mem::replace(stage, PendingStage::Reported)
                            != PendingStage::Reported
                    {
                        warn(&format!(
                            "task {id} `{start}` waits until its script runs; `:kill {id}` ends it"
                        ));
                    }
                    self.routines.pending.borrow_mut().insert(id, pending);
                }
            }
        }
        self.grant_locks();
    }

    fn ask_for_attachments(&self) -> bool {
        for Pending { start, stage, .. } in self.routines.pending.borrow_mut().values_mut() {
            if let (PendingStage::New, Some(entity)) = (*stage, start.entity) {
                *stage = PendingStage::Asked;
                lease::borrow(|call| call.registry.ask(&start.unit, entity, true));
                self.routines.needs_review.set(true);
            }
        }
        self.routines.needs_review.get()
    }
}
