//! One task: its future, what it waits for, and its record.

use std::cell::{Cell, RefCell};
use std::panic::{self, Location};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::{fmt, thread};

use super::record::{Fingerprint, Mode, NOWHERE};
use super::routines::Start;
use super::scheduler::Scheduler;
use super::state::StateCell;
use crate::runtime::{Member, encode_inline};

/// The body of a task.
pub type BoxFuture = Pin<Box<dyn Future<Output = ()>>>;

pub type Place = &'static Location<'static>;

thread_local!(static CURRENT: RefCell<Option<Rc<Task>>> = const { RefCell::new(None) });

/// What each resume needs comes first.
#[repr(C)]
pub struct Task {
    pub id: u64,
    /// `None` for the game.
    pub owner: Option<Rc<Member>>,
    pub scheduler: Rc<Scheduler>,
    pub future: RefCell<Option<BoxFuture>>,
    pub waker: Waker,
    pub is_ended: Cell<bool>,
    pub state: StateCell,
    signal: Arc<Signal>,
    pub name: String,
    /// The tasks that one line or call has started have the same, and so do all that they start.
    pub family: u64,
    /// `None` for one that cannot be saved.
    pub start: Option<Box<Start>>,
    /// Why it is being unwound, unless that is a panic.
    pub failure: Cell<Option<(Place, String)>>,
}

/// Lets a future of another crate, such as a channel's, have its task polled in the next frame.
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

impl Task {
    pub fn new(
        scheduler: &Rc<Scheduler>,
        (id, name): (u64, String),
        owner: Option<Rc<Member>>,
        start: Option<Start>,
        future: BoxFuture,
    ) -> Rc<Self> {
        let woken = scheduler.woken.0.clone();
        let signal = Arc::new(Signal { task: id, is_sent: AtomicBool::new(false), woken });
        let state = StateCell::new(if start.is_some() { Mode::Live } else { Mode::Off });
        Rc::new(Self {
            id,
            name,
            family: current().map_or(scheduler.family.get(), |parent| parent.family),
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

    /// Ends one of its waits with a value, or none if `serial` is 0, and polls it.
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
            // It passes the wake on to the task, which is about to be polled anyway.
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

    /// In a replay, what this call returned before. A replay that has no such call is unwound.
    pub fn replayed(&self, call: Fingerprint, at: Place) -> Option<Vec<u8>> {
        let replayed = {
            let record = &mut self.state.borrow_mut().record;
            record.is_muted().then(|| record.replay_call(call))?
        };
        Some(replayed.unwrap_or_else(|| {
            self.diverge(at);
            Vec::new()
        }))
    }

    /// A `HashMap` is read back in another order, which only writing it again can show.
    #[inline(never)]
    pub fn check_replayed(&self, value: &dyn erased_serde::Serialize, bytes: &[u8], at: Place) {
        let is_replay = self.state.borrow().record.is_muted();
        if is_replay
            && !bytes.is_empty()
            && !encode_inline(value).is_ok_and(|again| *again == *bytes)
        {
            self.state.borrow_mut().altered_at.get_or_insert(at);
        }
    }

    /// It returns only to a `Drop` of a task that is being unwound already.
    pub fn diverge(&self, at: Place) {
        let mut state = self.state.borrow_mut();
        state.record.mode = Mode::Diverged;
        state.diverged_at.get_or_insert(at);
        drop(state);
        if !thread::panicking() {
            panic::resume_unwind(Box::new("its calls differ from the record"));
        }
    }

    /// What a recorded call does inside is not recorded, since a replay does not do it.
    pub fn unrecorded<T>(&self, body: impl FnOnce() -> T) -> T {
        struct Restore<'a>(&'a Task, Mode);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.state.borrow_mut().record.mode = self.1;
            }
        }
        let mode = std::mem::replace(&mut self.state.borrow_mut().record.mode, Mode::Off);
        let _restore = Restore(self, mode);
        body()
    }

    pub fn is_holding_anything(&self) -> bool {
        let state = self.state.borrow();
        self.future.borrow().is_some() || !state.slots.is_empty() || !state.holds.is_empty()
    }

    /// Its own, that of its script, and that of its routine.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let of_start = self.start.iter().flat_map(|start| [start.unit.clone(), start.to_string()]);
        of_start.chain([self.name.clone()])
    }

    pub fn is_typed(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.unit.is_none())
    }

    /// Its code runs from here to the end of the [`Outer`].
    #[inline]
    pub fn enter(self: &Rc<Self>) {
        drop(CURRENT.with(|current| current.replace(Some(self.clone()))));
        self.scheduler.events.0.supervisor.switch_to(self.owner.as_ref());
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task {} `{}`", self.id, self.name)
    }
}

/// Makes the task that was current so again.
pub struct Outer(pub Option<Rc<Task>>);

impl Drop for Outer {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

#[inline]
pub fn current() -> Option<Rc<Task>> {
    CURRENT.with_borrow(Option::clone)
}

#[track_caller]
#[inline(never)]
pub fn require() -> Rc<Task> {
    let Some(task) = current() else {
        panic!("this works only in a task: in a line that awaits, or in a script's `run`")
    };
    task
}

/// Ends the current task for a reason that lies at `at`, which a panic could not name.
pub fn give_up(at: Place, reason: impl fmt::Display) -> ! {
    require().failure.set(Some((at, reason.to_string())));
    panic::resume_unwind(Box::new(reason.to_string()))
}
