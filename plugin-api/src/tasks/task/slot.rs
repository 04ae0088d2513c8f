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

/// The location in the source of a call or a wait, for reports.
pub type CallSite = &'static Location<'static>;

/// What a wait is waiting for.
pub enum Kind {
    Frame,
    /// A wait that ends when the scheduler's clock reaches `until`.
    Time {
        seconds: f32,
        until: f64,
    },
    Work(Rc<Job>),
    Event(Rc<EventWait>),
    Lock(Rc<LockRequest>),
    /// A wait for a sequence to be told to jump or abort.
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
    /// The index of the step in the record at which the wait began.
    pub place: u32,
    pub at: CallSite,
    pub kind: Kind,
    /// The waker of a combinator around the wait, or `None` if the task's own waker polled it.
    pub waker: Option<Waker>,
    pub result: Option<Vec<u8>>,
}

/// Turns an event into the encoded result of a wait, or returns `None` to keep waiting.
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

/// A task's request to lock one or more actors.
pub struct LockRequest {
    pub actors: Vec<Actor>,
    pub entities: Vec<EntityId>,
    pub serial: u64,
    /// The index of the step in the record at which the request began.
    pub place: u32,
    /// The request's turn in the queue. It is 0 once the request has been granted.
    pub ticket: Cell<Option<u64>>,
}

/// A request that has been granted.
pub type Hold = Rc<LockRequest>;
