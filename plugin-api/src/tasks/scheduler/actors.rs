//! Looks up actors in the game that is lent to the running task.

use crate::tasks::scheduler::queues::fail_task;
use crate::tasks::task::actor::{self, Actor};
use crate::tasks::task::lease;
use crate::tasks::task::slot::CallSite;
use crate::values::entity::EntityId;

impl Actor {
    /// Returns the actor's entity. Fails the task if the name did not match any entity.
    pub(crate) fn found(&self, at: CallSite) -> EntityId {
        look_up_late_handles();
        self.known_entity().unwrap_or_else(|| fail_task(at, self.never_there()))
    }

    /// Returns the actor's entity. Fails the task unless the entity is in the game now.
    pub(crate) fn present(&self, at: CallSite) -> EntityId {
        Some(self.found(at)).filter(|&entity| exists(entity)).unwrap_or_else(|| {
            fail_task(
                at,
                format_args!("`{}` is gone; `is_gone().await` can ask first", self.name()),
            )
        })
    }
}

pub fn find_entity(name: &str) -> Option<EntityId> {
    lease::borrow(|call| (call.tasks.0.lookup.get().find)(call.game, name))?
}

pub fn exists(entity: EntityId) -> bool {
    lease::borrow(|call| (call.tasks.0.lookup.get().has)(call.game, entity)).unwrap_or(true)
}

/// Resolves the handles that were made while the game was borrowed. It does nothing unless the game
/// is available now.
pub fn look_up_late_handles() {
    if actor::has_late_handles() && lease::is_available() {
        actor::resolve_late_handles(find_entity);
    }
}
