//! Connects the lines that `:at` has put into the game's code with their pins.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use sideline_common::messages::edit::probe_id;

use crate::faults;

/// The value of a probe's line, or what has stopped it.
type Outcome = Result<String, String>;

/// The probes that are to run, each with what it has given since the last frame point.
#[derive(Default)]
pub struct Probes(Mutex<BTreeMap<u64, Option<Outcome>>>);

impl Probes {
    pub fn run(&self, id: u64, line: &mut dyn FnMut() -> String) {
        if matches!(self.all().get(&id), Some(None | Some(Ok(_)))) {
            let outcome = faults::catch(line);
            self.all().entry(id).and_modify(|known| *known = Some(outcome));
        }
    }

    /// Returns the latest outcome of the probe with this text.
    pub fn take(&self, source: &str) -> Option<Outcome> {
        self.all().get_mut(&probe_id(source))?.take()
    }

    /// Lets only the probes with these texts run.
    pub fn enable<'a>(&self, sources: impl Iterator<Item = &'a str>) {
        *self.all() = sources.map(|source| (probe_id(source), None)).collect();
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<u64, Option<Outcome>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
