//! One task's sole use of actors.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;

use super::Actor;
use super::calls::recorded;
use super::record::Fingerprint;
use super::scheduler::Due;
use super::task::{self, Place, Task};
use super::wait::{Kind, Wait};
use crate::EntityId;

type Locking = Pin<Box<dyn Future<Output = ActorLock>>>;

/// Until this is dropped, or its task ends, the actions of other tasks on its actors are suspended.
#[must_use = "the actors are free again as soon as it is dropped"]
pub struct ActorLock {
    task: Rc<Task>,
    request: Rc<Request>,
}

impl Actor {
    /// Waits for its turn, and locks it. A task can lock what it holds already.
    #[track_caller]
    pub fn lock(&self) -> impl Future<Output = ActorLock> + use<> {
        lock(vec![self.clone()], Location::caller())
    }
}

/// Locks all of them at once. It holds none of them while it waits, so it adds no deadlock, and
/// later requests can overtake it.
#[track_caller]
pub fn lock_all<'a>(actors: impl IntoIterator<Item = &'a Actor>) -> Locking {
    lock(actors.into_iter().cloned().collect(), Location::caller())
}

fn lock(actors: Vec<Actor>, at: Place) -> Locking {
    Box::pin(async move {
        let task = task::require();
        let entities: Vec<EntityId> = actors.iter().map(|actor| actor.found(at)).collect();
        let call =
            entities.iter().fold(Fingerprint::of("free"), |call, id| call.and(&id.0.to_le_bytes()));
        let (serial, place) = (task.state.next_serial(), task.state.borrow().record.place());
        let request = Rc::new(Request { actors, entities, serial, place, ticket: Cell::new(None) });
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
        self.task.scheduler.locks.release(&self.task, &self.request);
    }
}

impl fmt::Debug for ActorLock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ActorLock").field(&self.request.actors).finish()
    }
}

pub struct Request {
    pub actors: Vec<Actor>,
    pub entities: Vec<EntityId>,
    serial: u64,
    /// That of its beginning in the record.
    pub place: u32,
    /// Its turn in the queue. It is 0 once it has been granted.
    pub ticket: Cell<Option<u64>>,
}

/// A request that has been granted.
pub type Hold = Rc<Request>;

/// By ticket, and then by task and slot.
type Queue = BTreeMap<(u64, u64, u64), (Rc<Task>, Rc<Request>)>;

#[derive(Default)]
pub struct Locks {
    /// By the entity, the task and the request.
    held: RefCell<BTreeMap<(EntityId, u64, u64), Rc<Task>>>,
    pub queue: RefCell<Queue>,
    last_ticket: Cell<u64>,
    /// Somebody may have to be halted, or be in a cycle.
    pub has_changed: Cell<bool>,
    /// The cycles that have been reported, each as the sorted ids of its tasks.
    pub reported: RefCell<Vec<Vec<u64>>>,
}

impl Locks {
    /// The task that keeps `asker` from the entity.
    pub fn holder(&self, entity: EntityId, asker: &Task) -> Option<Rc<Task>> {
        let held = self.held.borrow();
        let (_, holder) = held.range((entity, 0, 0)..=(entity, u64::MAX, u64::MAX)).next()?;
        (holder.id != asker.id).then(|| holder.clone())
    }

    fn is_free(&self, request: &Request, asker: &Task) -> bool {
        request.entities.iter().all(|&entity| self.holder(entity, asker).is_none())
    }

    /// In a replay only the task knows of it, until [`take_up`](Self::take_up).
    fn take(&self, task: &Rc<Task>, request: &Rc<Request>) {
        let mut state = task.state.borrow_mut();
        if !state.holds.iter().any(|hold| Rc::ptr_eq(hold, request)) {
            state.holds.push(request.clone());
        }
        if !state.record.is_muted() {
            self.take_up(task, request);
        }
    }

    /// Tells whether it was free.
    pub fn take_up(&self, task: &Rc<Task>, request: &Request) -> bool {
        let is_free = self.is_free(request, task);
        let keys = request.entities.iter().map(|&entity| (entity, task.id, request.serial));
        self.held.borrow_mut().extend(keys.filter(|_| is_free).map(|key| (key, task.clone())));
        self.has_changed.set(true);
        is_free
    }

    pub fn release(&self, task: &Task, request: &Rc<Request>) {
        task.state.borrow_mut().holds.retain(|hold| !Rc::ptr_eq(hold, request));
        let mut was_held = false;
        for &entity in &request.entities {
            was_held |= self.held.borrow_mut().remove(&(entity, task.id, request.serial)).is_some();
        }
        if was_held {
            self.hand_over();
        }
    }

    /// In turn, to each whose actors are all free. It goes on in the next frame.
    pub fn hand_over(&self) {
        let mut queue = self.queue.borrow_mut();
        queue.retain(|&(_, _, serial), (task, request)| {
            let is_granted = !task.is_ended.get() && self.is_free(request, task);
            if is_granted {
                request.ticket.set(Some(0));
                self.take(task, request);
                task.scheduler.each_frame.borrow_mut().push(Due::new(task, serial));
            }
            !is_granted
        });
    }

    pub fn join_queue(&self, task: &Rc<Task>, request: &Rc<Request>, slot: u64) {
        let ticket = request.ticket.get().unwrap_or(self.last_ticket.get() + 1);
        request.ticket.set(Some(ticket));
        self.last_ticket.update(|last| last.max(ticket));
        self.queue.borrow_mut().insert((ticket, task.id, slot), (task.clone(), request.clone()));
        self.has_changed.set(true);
    }

    pub fn leave_queue(&self, task: &Task, request: &Request, slot: u64) {
        self.queue.borrow_mut().remove(&(request.ticket.get().unwrap_or(0), task.id, slot));
    }
}
