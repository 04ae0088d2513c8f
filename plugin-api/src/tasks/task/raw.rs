//! One task: its future, what it waits for, and its record.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};

use crate::call::member::Member;
use crate::tasks::record::log::{Mode, NOWHERE};
use crate::tasks::record::start::Start;
use crate::tasks::task::slot::CallSite;
use crate::tasks::task::state::StateCell;

/// The body of a task.
pub type BoxFuture = Pin<Box<dyn Future<Output = ()>>>;

/// A task. It is generic over its scheduler `S`, so that this layer does not depend on that type.
///
/// The fields that every resume needs come first, so that they share cache lines.
#[repr(C)]
pub struct RawTask<S> {
    pub id: u64,
    /// The member that owns the task, or `None` for the game.
    pub owner: Option<Rc<Member>>,
    pub scheduler: Rc<S>,
    pub future: RefCell<Option<BoxFuture>>,
    pub waker: Waker,
    pub is_ended: Cell<bool>,
    pub state: StateCell,
    signal: Arc<Signal>,
    pub name: String,
    /// Identifies a group of tasks: those that one line or call has started, and all that they
    /// start in turn.
    pub family: u64,
    /// How to start the task again, or `None` if it cannot be saved.
    pub start: Option<Box<Start>>,
    /// Why the task is being unwound, unless the reason is a panic.
    pub failure: Cell<Option<(CallSite, String)>>,
}

/// The task's waker. It lets a future from another crate, such as a channel's, get the task polled
/// in the next frame.
struct Signal {
    task: u64,
    is_sent: AtomicBool,
    woken: mpsc::Sender<u64>,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        if !self.is_sent.swap(true, Ordering::AcqRel) {
            let _ = self.woken.send(self.task);
        }
    }
}

impl<S> RawTask<S> {
    pub fn new(
        scheduler: &Rc<S>,
        (id, name): (u64, String),
        owner: Option<Rc<Member>>,
        start: Option<Start>,
        future: BoxFuture,
        family: u64,
        woken: mpsc::Sender<u64>,
    ) -> Rc<Self> {
        let signal = Arc::new(Signal { task: id, is_sent: AtomicBool::new(false), woken });
        let state = StateCell::new(if start.is_some() { Mode::Live } else { Mode::Off });
        Rc::new(Self {
            id,
            name,
            family,
            owner,
            start: start.map(Box::new),
            scheduler: scheduler.clone(),
            is_ended: Cell::new(false),
            failure: Cell::new(None),
            future: RefCell::new(Some(future)),
            waker: signal.clone().into(),
            state,
            signal,
        })
    }

    /// Ends the wait `serial` with a value, and polls the task. If `serial` is 0, no wait ends.
    #[inline]
    pub fn resume(&self, serial: u64, value: Vec<u8>) -> Poll<()> {
        let combinator = {
            let state = &mut *self.state.borrow_mut();
            let slot = state.slot_index(serial).map(|at| &mut state.slots[at]);
            state.record.note_wake(slot.as_ref().map_or(NOWHERE, |slot| slot.place), &value);
            slot.and_then(|slot| {
                slot.result = Some(value);
                slot.waker.take()
            })
        };
        if combinator.is_some() || serial == 0 {
            // The combinator forwards the wake to the task. Suppress that, since the task is about
            // to be polled anyway.
            self.signal.is_sent.store(true, Ordering::Release);
            combinator.into_iter().for_each(Waker::wake);
            self.signal.is_sent.swap(false, Ordering::AcqRel);
        }
        self.poll()
    }

    #[inline]
    pub fn poll(&self) -> Poll<()> {
        match &mut *self.future.borrow_mut() {
            Some(future) => future.as_mut().poll(&mut Context::from_waker(&self.waker)),
            None => Poll::Ready(()),
        }
    }

    pub fn is_holding_anything(&self) -> bool {
        let state = self.state.borrow();
        self.future.borrow().is_some() || !state.slots.is_empty() || !state.holds.is_empty()
    }

    /// Returns the names that the task can be found by: its script's, its routine's and its own.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let of_start = self.start.iter().flat_map(|start| [start.unit.clone(), start.to_string()]);
        of_start.chain([self.name.clone()])
    }

    pub fn is_typed(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.unit.is_none())
    }
}

impl<S> fmt::Display for RawTask<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task {} `{}`", self.id, self.name)
    }
}

/// An entry in a run queue: a wait to process, or a task to poll if `serial` is 0.
pub struct RawDue<S> {
    pub id: u64,
    pub serial: u64,
    pub task: Rc<RawTask<S>>,
}

impl<S> RawDue<S> {
    #[inline]
    pub fn new(task: &Rc<RawTask<S>>, serial: u64) -> Self {
        Self { id: task.id, serial, task: task.clone() }
    }
}
