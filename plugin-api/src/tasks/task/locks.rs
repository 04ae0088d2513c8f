//! The table of which task holds which actor, and the queue of tasks that wait for a lock.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::tasks::task::raw::RawTask;
use crate::tasks::task::slot::LockRequest;
use crate::values::entity::EntityId;

/// The waiting requests, sorted by ticket, task and slot.
type Queue<S> = BTreeMap<(u64, u64, u64), (Rc<RawTask<S>>, Rc<LockRequest>)>;

/// The holders, keyed by entity, task and request.
type Holders<S> = BTreeMap<(EntityId, u64, u64), Rc<RawTask<S>>>;

pub struct Locks<S> {
    held: RefCell<Holders<S>>,
    pub queue: RefCell<Queue<S>>,
    last_ticket: Cell<u64>,
    /// Whether an action may have to be halted, or a deadlock may have formed.
    pub has_changed: Cell<bool>,
    /// The cycles that have been reported, each as the sorted ids of its tasks.
    pub reported: RefCell<Vec<Vec<u64>>>,
}

impl<S> Default for Locks<S> {
    fn default() -> Self {
        let (held, queue, last_ticket, has_changed, reported) = Default::default();
        Self { held, queue, last_ticket, has_changed, reported }
    }
}

impl<S> Locks<S> {
    /// Returns the task that holds the entity, unless that is `asker` itself.
    pub fn holder(&self, entity: EntityId, asker: &RawTask<S>) -> Option<Rc<RawTask<S>>> {
        let held = self.held.borrow();
        let (_, holder) = held.range((entity, 0, 0)..=(entity, u64::MAX, u64::MAX)).next()?;
        (holder.id != asker.id).then(|| holder.clone())
    }

    pub fn is_free(&self, request: &LockRequest, asker: &RawTask<S>) -> bool {
        request.entities.iter().all(|&entity| self.holder(entity, asker).is_none())
    }

    /// Gives the lock to the task. During a replay it is noted only in the task's own state, until
    /// [`register`](Self::register) is called.
    pub fn take(&self, task: &Rc<RawTask<S>>, request: &Rc<LockRequest>) {
        let mut state = task.state.borrow_mut();
        if !state.holds.iter().any(|hold| Rc::ptr_eq(hold, request)) {
            state.holds.push(request.clone());
        }
        if !state.record.is_muted() {
            self.register(task, request);
        }
    }

    /// Enters the lock in the table if its actors are free, and returns whether they were.
    pub fn register(&self, task: &Rc<RawTask<S>>, request: &LockRequest) -> bool {
        let is_free = self.is_free(request, task);
        let keys = request.entities.iter().map(|&entity| (entity, task.id, request.serial));
        self.held.borrow_mut().extend(keys.filter(|_| is_free).map(|key| (key, task.clone())));
        self.has_changed.set(true);
        is_free
    }

    /// Releases a lock, and returns whether it was in the table.
    pub fn release(&self, task: &RawTask<S>, request: &Rc<LockRequest>) -> bool {
        task.state.borrow_mut().holds.retain(|hold| !Rc::ptr_eq(hold, request));
        let mut was_held = false;
        for &entity in &request.entities {
            was_held |= self.held.borrow_mut().remove(&(entity, task.id, request.serial)).is_some();
        }
        was_held
    }

    /// Grants, in queue order, each request whose actors are all free. `on_grant` gets the task and
    /// the serial number of its wait.
    pub fn hand_over(&self, on_grant: impl Fn(&Rc<RawTask<S>>, u64)) {
        let mut queue = self.queue.borrow_mut();
        queue.retain(|&(_, _, serial), (task, request)| {
            let is_granted = !task.is_ended.get() && self.is_free(request, task);
            if is_granted {
                request.ticket.set(Some(0));
                self.take(task, request);
                on_grant(task, serial);
            }
            !is_granted
        });
    }

    pub fn join_queue(&self, task: &Rc<RawTask<S>>, request: &Rc<LockRequest>, slot: u64) {
        let ticket = request.ticket.get().unwrap_or(self.last_ticket.get() + 1);
        request.ticket.set(Some(ticket));
        self.last_ticket.update(|last| last.max(ticket));
        self.queue.borrow_mut().insert((ticket, task.id, slot), (task.clone(), request.clone()));
        self.has_changed.set(true);
    }

    pub fn leave_queue(&self, task: &RawTask<S>, request: &LockRequest, slot: u64) {
        self.queue.borrow_mut().remove(&(request.ticket.get().unwrap_or(0), task.id, slot));
    }
}
