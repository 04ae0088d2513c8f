//! The kinds of things that a task can wait for.

use std::cell::Cell;
use std::panic::Location;
use std::rc::Rc;
use std::task::Waker;

use crate::events::event::{self, Delivery};
use crate::events::handle::Subscription;
use crate::tasks::record::log::Fingerprint;
use crate::tasks::task::actor::Actor;
use crate::tasks::task::job::Job;
use crate::tasks::task::plan::SequenceCursor;
use crate::values::entity::EntityId;

pub type CallSite = &'static Location<'static>;

pub enum Kind {
    Frame,
    /// It is over at `until` on the scheduler's clock.
    Time {
        seconds: f32,
        until: f64,
    },
    Work(Rc<Job>),
    Event(Rc<EventWait>),
    Lock(Rc<LockRequest>),
    /// For a sequence to be jumped or aborted.
    Sequence(Rc<SequenceCursor>),
}

impl Kind {
    #[inline]
    pub fn fingerprint(&self) -> Fingerprint {
        match self {
            Self::Frame => const { Fingerprint::of("frame") },
            Self::Time { seconds, .. } => Fingerprint::of("time").and(&seconds.to_le_bytes()),
            Self::Work(job) => job.fingerprint(),
            Self::Event(event_wait) => Fingerprint::of("event").and(event_wait.pattern.as_bytes()),
            Self::Lock(_) => Fingerprint::of("lock"),
            Self::Sequence(cursor) => Fingerprint::of("step").and(cursor.step().as_bytes()),
        }
    }
}

/// A wait that has begun.
pub struct Slot {
    pub serial: u64,
    /// That of its beginning in the record.
    pub place: u32,
    pub at: CallSite,
    pub kind: Kind,
    /// `None` if it is the task's own.
    pub waker: Option<Waker>,
    pub result: Option<Vec<u8>>,
}

pub type Extractor = Box<dyn Fn(Delivery<'_>) -> Option<Vec<u8>>>;

/// A wait for an event.
pub struct EventWait {
    pub pattern: String,
    pub kind: event::Kind,
    pub extract: Extractor,
    pub subscription: Cell<Option<Subscription>>,
}

impl EventWait {
    pub fn close(&self) {
        self.subscription.take().inspect(Subscription::cancel);
    }
}

pub struct LockRequest {
    pub actors: Vec<Actor>,
    pub entities: Vec<EntityId>,
    pub serial: u64,
    /// That of its beginning in the record.
    pub place: u32,
    /// Its turn in the queue. It is 0 once it has been granted.
    pub ticket: Cell<Option<u64>>,
}

/// A request that has been granted.
pub type Hold = Rc<LockRequest>;
