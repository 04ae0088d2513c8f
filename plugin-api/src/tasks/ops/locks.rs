//! Gives one task exclusive use of actors.

use std::cell::Cell;
use std::fmt;
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;

use crate::tasks::ops::calls::recorded;
use crate::tasks::ops::future::Wait;
use crate::tasks::record::log::Fingerprint;
use crate::tasks::scheduler::queues::{Task, require_task};
use crate::tasks::task::actor::Actor;
use crate::tasks::task::slot::{CallSite, Kind, LockRequest};
use crate::values::entity::EntityId;

type Locking = Pin<Box<dyn Future<Output = ActorLock>>>;

/// A lock on one or more actors. The actions of other tasks on those actors are suspended until the
/// lock is dropped or its task ends.
#[must_use = "the actors are free again as soon as it is dropped"]
pub struct ActorLock {
    task: Rc<Task>,
    request: Rc<LockRequest>,
}

impl Actor {
    /// Waits until the actor is free, in turn with other tasks, and locks it. A task can lock an
    /// actor that it already holds.
    #[track_caller]
    pub fn lock(&self) -> impl Future<Output = ActorLock> + use<> {
        lock(vec![self.clone()], Location::caller())
    }
}

/// Locks all the actors at once. It holds none of them while it waits, so it cannot add a deadlock,
/// but later requests can overtake it.
#[track_caller]
pub fn lock_all<'a>(actors: impl IntoIterator<Item = &'a Actor>) -> Locking {
    lock(actors.into_iter().cloned().collect(), Location::caller())
}

fn lock(actors: Vec<Actor>, at: CallSite) -> Locking {
    Box::pin(async move {
        let task = require_task();
        let entities: Vec<EntityId> = actors.iter().map(|actor| actor.found(at)).collect();
        let call =
            entities.iter().fold(Fingerprint::of("free"), |call, id| call.and(&id.0.to_le_bytes()));
        let (serial, place) = (task.state.next_serial(), task.state.borrow().record.place());
        let request =
            Rc::new(LockRequest { actors, entities, serial, place, ticket: Cell::new(None) });
        let guard = ActorLock { task, request: request.clone() };
        let check_presence = || request.actors.iter().for_each(|actor| _ = actor.present(at));
        let is_free = recorded(call, at, |task| {
            check_presence();
            task.scheduler.locks.is_free(&request, task)
        });
        if !is_free {
            Wait::new(Kind::Lock(request.clone()), at).await;
            recorded(Fingerprint::of("granted"), at, |_| check_presence());
        }
        guard.task.scheduler.locks.take(&guard.task, &request);
        guard
    })
}

impl Drop for ActorLock {
    fn drop(&mut self) {
        self.task.scheduler.release(&self.task, &self.request);
    }
}

impl fmt::Debug for ActorLock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ActorLock").field(&self.request.actors).finish()
    }
}
