//! One task's sole use of actors.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::tasks::task::raw::RawTask;
use crate::tasks::task::slot::LockRequest;
use crate::values::entity::EntityId;

/// By ticket, and then by task and slot.
type Queue<S> = BTreeMap<(u64, u64, u64), (Rc<RawTask<S>>, Rc<LockRequest>)>;

pub struct Locks<S> {
    /// By the entity, the task and the request.
    held: RefCell<BTreeMap<(EntityId, u64, u64), Rc<RawTask<S>>>>,
    pub queue: RefCell<Queue<S>>,
    last_ticket: Cell<u64>,
    /// Somebody may have to be halted, or be in a cycle.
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
    /// The task that keeps `asker` from the entity.
    pub fn holder(&self, entity: EntityId, asker: &RawTask<S>) -> Option<Rc<RawTask<S>>> {
        let held = self.held.borrow();
        let (_, holder) = held.range((entity, 0, 0)..=(entity, u64::MAX, u64::MAX)).next()?;
        (holder.id != asker.id).then(|| holder.clone())
    }

    pub fn is_free(&self, request: &LockRequest, asker: &RawTask<S>) -> bool {
        request.entities.iter().all(|&entity| self.holder(entity, asker).is_none())
    }

    /// In a replay only the task knows of it, until [`register`](Self::take_up).
    pub fn take(&self, task: &Rc<RawTask<S>>, request: &Rc<LockRequest>) {
        let mut state = task.state.borrow_mut();
        if !state.holds.iter().any(|hold| Rc::ptr_eq(hold, request)) {
            state.holds.push(request.clone());
        }
        if !state.record.is_muted() {
            self.register(task, request);
        }
    }

    /// Tells whether it was free.
    pub fn register(&self, task: &Rc<RawTask<S>>, request: &LockRequest) -> bool {
        let is_free = self.is_free(request, task);
        let keys = request.entities.iter().map(|&entity| (entity, task.id, request.serial));
        self.held.borrow_mut().extend(keys.filter(|_| is_free).map(|key| (key, task.clone())));
        self.has_changed.set(true);
        is_free
    }

    /// Returns whether that has freed any actor.
    pub fn release(&self, task: &RawTask<S>, request: &Rc<LockRequest>) -> bool {
        task.state.borrow_mut().holds.retain(|hold| !Rc::ptr_eq(hold, request));
        let mut was_held = false;
        for &entity in &request.entities {
            was_held |= self.held.borrow_mut().remove(&(entity, task.id, request.serial)).is_some();
        }
        was_held
    }

    /// In turn, to each whose actors are all free. It goes on in the next frame.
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
