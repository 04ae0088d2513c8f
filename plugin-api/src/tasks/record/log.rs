//! The record of what a task has done since its checkpoints. Replaying it brings a new future to
//! the same point.
//!
//! A record is a list of steps. A step is either a call, which includes the start of a wait, or a
//! wake, which ends a wait and polls the task. The index of a step is called its place.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::encoding::{Encoded, decode_as, encode_inline};
use crate::base::nested_some::NIL;

const MOST_STEPS: usize = 1 << 18;
const MOST_BYTES: usize = 4 << 20;

/// The bit that marks a step as a wake. The other bits hold the place of the wait that has ended.
const WAKE: u32 = 1 << 31;
/// The place that is recorded for a wake that belongs to no wait.
pub const NOWHERE: u32 = !WAKE;

/// Identifies a call by a hash of its kind and arguments. The hash is FNV-1a, which unlike std's
/// hashers is the same in every build.
#[derive(Clone, Copy)]
pub struct Fingerprint(u32);

impl Fingerprint {
    pub const fn of(kind: &str) -> Self {
        Self(0x811c_9dc5).and(kind.as_bytes())
    }

    pub const fn and(mut self, mut bytes: &[u8]) -> Self {
        while let [first, rest @ ..] = bytes {
            (self.0, bytes) = ((self.0 ^ *first as u32).wrapping_mul(0x0100_0193), rest);
        }
        self
    }
}

/// The steps of a record. The log of a short round needs no allocation.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Log {
    /// Each step is the fingerprint of a call, or a wake.
    steps: SmallVec<[u32; 8]>,
    /// The results of the steps, sorted by place. A result of `()` is omitted.
    values: SmallVec<[(u32, Encoded); 1]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Nothing is recorded, because the task cannot be saved or is inside a recorded call.
    Off,
    Live,
    /// The record grew too long and was discarded.
    Lost,
    /// The record is being replayed. This holds the place of the next step.
    Replaying(u32),
    Diverged,
}

pub struct Record {
    pub mode: Mode,
    pub log: Log,
    bytes: usize,
}

impl Record {
    pub fn new(mode: Mode, log: Log) -> Self {
        Self { mode, bytes: log.values.iter().map(|(_, value)| value.len()).sum(), log }
    }

    /// Whether the task's calls must have no effect.
    pub fn is_muted(&self) -> bool {
        matches!(self.mode, Mode::Replaying(_) | Mode::Diverged)
    }

    /// Returns the place of the next step.
    pub fn place(&self) -> u32 {
        match self.mode {
            Mode::Live => self.log.steps.len() as u32,
            Mode::Replaying(place) => place,
            _ => NOWHERE,
        }
    }

    pub fn is_at_its_end(&self) -> bool {
        self.place() as usize == self.log.steps.len()
    }

    #[inline]
    pub fn note_call(&mut self, call: Fingerprint, value: &[u8]) {
        self.push(call.0 & !WAKE, value);
    }

    #[inline]
    pub fn note_wake(&mut self, wait: u32, value: &[u8]) {
        self.push(wait | WAKE, value);
    }

    /// Returns the recorded result of a call, or `None` if the next step is something else.
    pub fn replay_call(&mut self, call: Fingerprint) -> Option<Vec<u8>> {
        self.pop(|step| step == call.0 & !WAKE).map(|(_, value)| value)
    }

    /// Returns the place of the wait that ended next, and its result.
    pub fn replay_wake(&mut self) -> Option<(u32, Vec<u8>)> {
        self.pop(|step| step & WAKE != 0).map(|(step, value)| (step & !WAKE, value))
    }

    /// Returns whether all steps from `from` on are wakes of waits that began at `first_wait` or
    /// later.
    pub fn has_only_wakes(&self, from: u32, first_wait: u32) -> bool {
        let steps = self.log.steps.get(from as usize..self.place() as usize);
        steps.is_some_and(|steps| steps.iter().all(|&step| step >= WAKE | first_wait))
    }

    pub fn truncate(&mut self, place: u32) {
        self.log.steps.truncate(place as usize);
        while let Some((_, value)) = self.log.values.last().filter(|(at, _)| *at >= place) {
            self.bytes -= value.len();
            self.log.values.pop();
        }
    }

    #[inline]
    fn push(&mut self, step: u32, value: &[u8]) {
        if self.mode != Mode::Live {
            return;
        }
        if !value.is_empty() && value != NIL {
            self.bytes += value.len();
            self.log.values.push((self.place(), Encoded::from_slice(value)));
        }
        self.log.steps.push(step);
        if self.log.steps.len() > MOST_STEPS || self.bytes > MOST_BYTES {
            self.give_up();
        }
    }

    #[cold]
    fn give_up(&mut self) {
        *self = Self::new(Mode::Lost, Log::default());
    }

    fn pop(&mut self, fits: impl FnOnce(u32) -> bool) -> Option<(u32, Vec<u8>)> {
        let Mode::Replaying(place) = self.mode else { return None };
        let step = self.log.steps.get(place as usize).copied().filter(|&step| fits(step))?;
        self.mode = Mode::Replaying(place + 1);
        let found = self.log.values.binary_search_by_key(&place, |&(at, _)| at);
        Some((step, found.map(|at| self.log.values[at].1.to_vec()).unwrap_or_default()))
    }
}

/// Decodes a recorded value. An empty slice stands for `()`.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    decode_as(if bytes.is_empty() { &NIL } else { bytes })
}

#[track_caller]
#[inline(never)]
pub fn to_bytes(value: &dyn erased_serde::Serialize) -> Vec<u8> {
    to_inline_bytes(value).into_vec()
}

#[track_caller]
pub fn to_inline_bytes(value: &dyn erased_serde::Serialize) -> Encoded {
    match encode_inline(value) {
        Ok(bytes) => bytes,
        Err(error) => panic!("a value of the task cannot be recorded: {error}"),
    }
}
