//! What a task is waiting for, which locks it holds, and what it has recorded.
//!
//! Waiting for one frame after another has a fast path. Those waits are only counted, and are
//! written into the [`State`] when it is next borrowed. Resuming such a task touches little memory.

use std::cell::{Cell, Ref, RefCell, RefMut};

use smallvec::SmallVec;

use crate::tasks::record::log::{Log, Mode, Record};
use crate::tasks::task::slot::{CallSite, Hold, Kind, Slot};

pub struct State {
    /// The current waits, sorted by serial number. Most tasks wait for one thing at a time.
    pub slots: SmallVec<[Slot; 1]>,
    pub holds: Vec<Hold>,
    pub record: Record,
    /// The call at which a replay stopped matching the record.
    pub diverged_at: Option<CallSite>,
    /// The call whose value came back changed in a replay.
    pub altered_at: Option<CallSite>,
}

impl State {
    pub fn slot(&mut self, serial: u64) -> Option<&mut Slot> {
        self.slot_index(serial).map(|at| &mut self.slots[at])
    }

    pub fn slot_index(&self, serial: u64) -> Option<usize> {
        match &self.slots[..] {
            [only] => (only.serial == serial).then_some(0),
            slots => slots.binary_search_by_key(&serial, |slot| slot.serial).ok(),
        }
    }
}

/// The progress of the latest counted frame wait. Its serial number is `last_serial`.
#[derive(Clone, Copy, PartialEq)]
enum FrameWait {
    /// The state is up to date.
    None,
    Begun,
    Woken,
    /// The wait's future has returned `Ready`.
    Over,
}

/// Holds a task's [`State`] and the counted frame waits. It is never borrowed while the task's own
/// code runs.
#[repr(C)]
pub struct StateCell {
    last_serial: Cell<u64>,
    frame_wait_at: Cell<Option<CallSite>>,
    /// The number of counted frame waits that have been woken.
    frame_waits: Cell<u32>,
    frame_wait: Cell<FrameWait>,
    state: RefCell<State>,
}

impl StateCell {
    /// The size of the leading fields, which are all that the fast path touches.
    pub const FRAME_WAIT_BYTES: usize = std::mem::offset_of!(Self, state);

    pub fn new(mode: Mode) -> Self {
        let record = Record::new(mode, Log::default());
        let state = State {
            slots: SmallVec::new(),
            holds: Vec::new(),
            record,
            diverged_at: None,
            altered_at: None,
        };
        Self {
            last_serial: Cell::new(0),
            frame_wait_at: Cell::new(None),
            frame_waits: Cell::new(0),
            frame_wait: Cell::new(FrameWait::None),
            state: RefCell::new(state),
        }
    }

    #[inline]
    pub fn borrow(&self) -> Ref<'_, State> {
        self.catch_up();
        self.state.borrow()
    }

    #[inline]
    pub fn borrow_mut(&self) -> RefMut<'_, State> {
        self.catch_up();
        self.state.borrow_mut()
    }

    /// Returns a new serial number for a wait or a lock. It is never 0.
    #[inline]
    pub fn next_serial(&self) -> u64 {
        self.catch_up();
        self.count_up()
    }

    #[inline]
    pub fn has_unwritten_waits(&self) -> bool {
        self.frame_wait.get() != FrameWait::None
    }

    /// Begins a counted frame wait, and returns its serial number. Returns `None` if the wait needs
    /// a slot instead, because another counted wait is in progress or this is a replay.
    #[inline]
    pub fn begin_frame_wait(&self, at: CallSite) -> Option<u64> {
        let may = match self.frame_wait.get() {
            FrameWait::Over => true,
            FrameWait::None => !self.state.borrow().record.is_muted(),
            FrameWait::Begun | FrameWait::Woken => false,
        };
        may.then(|| {
            self.frame_wait.set(FrameWait::Begun);
            self.frame_wait_at.set(Some(at));
            self.count_up()
        })
    }

    /// Wakes a counted frame wait. Returns false if this wait is not counted, or no longer is.
    #[inline]
    pub fn wake_frame_wait(&self, serial: u64) -> bool {
        let is_counted = self.move_frame_wait(serial, FrameWait::Begun, FrameWait::Woken);
        self.frame_waits.update(|frame_waits| frame_waits.saturating_add(is_counted.into()));
        is_counted
    }

    /// Completes a counted frame wait. Returns false unless this wait is counted and has been
    /// woken.
    #[inline]
    pub fn end_frame_wait(&self, serial: u64) -> bool {
        self.move_frame_wait(serial, FrameWait::Woken, FrameWait::Over)
    }

    #[inline]
    fn move_frame_wait(&self, serial: u64, from: FrameWait, to: FrameWait) -> bool {
        let is_it = self.frame_wait.get() == from && self.last_serial.get() == serial;
        if is_it {
            self.frame_wait.set(to);
        }
        is_it
    }

    #[inline]
    fn count_up(&self) -> u64 {
        self.last_serial.update(|serial| serial + 1);
        self.last_serial.get()
    }

    #[inline]
    fn catch_up(&self) {
        if self.has_unwritten_waits() {
            self.write_frame_waits();
        }
    }

    #[inline(never)]
    fn write_frame_waits(&self) {
        let (State { record, slots, .. }, frame_wait) =
            (&mut *self.state.borrow_mut(), self.frame_wait.replace(FrameWait::None));
        let (frame, mut place) = (Kind::Frame.fingerprint(), record.place());
        for _ in 0..self.frame_waits.take() {
            if record.mode != Mode::Live {
                break;
            }
            place = record.place();
            record.note_call(frame, &[]);
            record.note_wake(place, &[]);
        }
        if frame_wait == FrameWait::Begun {
            place = record.place();
            record.note_call(frame, &[]);
        }
        if let (FrameWait::Begun | FrameWait::Woken, Some(at)) =
            (frame_wait, self.frame_wait_at.get())
        {
            let (serial, result) =
                (self.last_serial.get(), (frame_wait == FrameWait::Woken).then(Vec::new));
            slots.push(Slot { serial, place, at, kind: Kind::Frame, waker: None, result });
        }
    }
}
