//! What a task waits for, holds and has recorded.
//!
//! A task that only waits for frame after frame takes naps: they are counted, and written into
//! its [`State`] when someone next looks at that. So its resume touches little memory.

use std::cell::{Cell, Ref, RefCell, RefMut};

use smallvec::SmallVec;

use crate::tasks::record::log::{Log, Mode, Record};
use crate::tasks::task::slot::{Hold, Kind, Place, Slot};

pub struct State {
    /// In the order of their serials. Most tasks wait for one thing at a time.
    pub slots: SmallVec<[Slot; 1]>,
    pub holds: Vec<Hold>,
    pub record: Record,
    /// The call that the record did not have.
    pub diverged_at: Option<Place>,
    /// The call whose value a replay has not got back as it was.
    pub altered_at: Option<Place>,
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

/// How far the last nap has got. Its serial is the task's last.
#[derive(Clone, Copy, PartialEq)]
enum Nap {
    /// The state is up to date.
    None,
    Begun,
    Woken,
    /// Its future has returned.
    Over,
}

/// No borrow of it is held while the task's code runs.
#[repr(C)]
pub struct StateCell {
    last_serial: Cell<u64>,
    napped_at: Cell<Option<Place>>,
    /// Those that have been woken.
    naps: Cell<u32>,
    nap: Cell<Nap>,
    state: RefCell<State>,
}

impl StateCell {
    /// The part of it that a nap needs.
    pub const NAP_BYTES: usize = std::mem::offset_of!(Self, state);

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
            napped_at: Cell::new(None),
            naps: Cell::new(0),
            nap: Cell::new(Nap::None),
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

    /// For a slot or a hold. It is never 0.
    #[inline]
    pub fn next_serial(&self) -> u64 {
        self.catch_up();
        self.count_up()
    }

    #[inline]
    pub fn is_napping(&self) -> bool {
        self.nap.get() != Nap::None
    }

    /// Gives its serial, unless the wait needs a slot: beside another nap, or in a replay.
    #[inline]
    pub fn begin_nap(&self, at: Place) -> Option<u64> {
        let may = match self.nap.get() {
            Nap::Over => true,
            Nap::None => !self.state.borrow().record.is_muted(),
            Nap::Begun | Nap::Woken => false,
        };
        may.then(|| {
            self.nap.set(Nap::Begun);
            self.napped_at.set(Some(at));
            self.count_up()
        })
    }

    /// False if that wait is no nap, or no longer.
    #[inline]
    pub fn wake_nap(&self, serial: u64) -> bool {
        let is_nap = self.move_nap(serial, Nap::Begun, Nap::Woken);
        self.naps.update(|naps| naps.saturating_add(is_nap.into()));
        is_nap
    }

    /// False unless that wait is a nap that has been woken.
    #[inline]
    pub fn end_nap(&self, serial: u64) -> bool {
        self.move_nap(serial, Nap::Woken, Nap::Over)
    }

    #[inline]
    fn move_nap(&self, serial: u64, from: Nap, to: Nap) -> bool {
        let is_it = self.nap.get() == from && self.last_serial.get() == serial;
        if is_it {
            self.nap.set(to);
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
        if self.is_napping() {
            self.write_naps();
        }
    }

    #[inline(never)]
    fn write_naps(&self) {
        let (State { record, slots, .. }, nap) =
            (&mut *self.state.borrow_mut(), self.nap.replace(Nap::None));
        let (frame, mut place) = (Kind::Frame.fingerprint(), record.place());
        for _ in 0..self.naps.take() {
            if record.mode != Mode::Live {
                break;
            }
            place = record.place();
            record.note_call(frame, &[]);
            record.note_wake(place, &[]);
        }
        if nap == Nap::Begun {
            place = record.place();
            record.note_call(frame, &[]);
        }
        if let (Nap::Begun | Nap::Woken, Some(at)) = (nap, self.napped_at.get()) {
            let (serial, result) = (self.last_serial.get(), (nap == Nap::Woken).then(Vec::new));
            slots.push(Slot { serial, place, at, kind: Kind::Frame, waker: None, result });
        }
    }
}
