//! The running scripts with their routines, and the tasks that wait for a script.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::call::member::Member;
use crate::tasks::record::progress::Progress;
use crate::tasks::record::start::{ScriptKey, Start};
use crate::tasks::task::raw::BoxFuture;

/// Creates a routine's future from its encoded argument. None of the routine's code runs until the
/// future is polled.
pub type Factory = Rc<dyn Fn(Vec<u8>) -> BoxFuture>;

/// A script or plugin that has started, either globally or on one entity.
pub struct RunningScript {
    pub member: Rc<Member>,
    pub factories: BTreeMap<String, Factory>,
}

/// A task whose script is not running.
pub struct Pending {
    pub start: Start,
    pub progress: Progress,
    pub stage: PendingStage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PendingStage {
    New,
    /// The engine has been asked to attach the task's script.
    Asked,
    Reported,
}

#[derive(Default)]
pub struct Routines {
    pub scripts: RefCell<BTreeMap<ScriptKey, RunningScript>>,
    /// The scripts that were running in the loaded save, and have not started here yet. The save
    /// already holds what became of the tasks of their `init`, so that `init` starts no tasks.
    pub reserved: RefCell<BTreeSet<ScriptKey>>,
    /// The tasks that wait for their scripts, by the id that each will have.
    pub pending: RefCell<BTreeMap<u64, Pending>>,
    pub needs_review: Cell<bool>,
    /// The member whose `init` is running.
    pub initialising: Cell<Option<u64>>,
    /// Whether start-up has finished. Until then, a missing script may just not be loaded yet.
    pub is_ready: Cell<bool>,
}

impl Routines {
    pub fn clear(&self) {
        drop((self.scripts.take(), self.pending.take()));
    }

    pub fn taken_or_reserved(&self) -> BTreeSet<ScriptKey> {
        self.scripts.borrow().keys().chain(&*self.reserved.borrow()).cloned().collect()
    }

    pub fn reserve_unless_taken(&self, mut scripts: BTreeSet<ScriptKey>) {
        scripts.retain(|key| !self.scripts.borrow().contains_key(key));
        self.reserved.replace(scripts);
    }

    pub fn queue(&self, id: u64, start: Start, progress: Progress) {
        self.pending.borrow_mut().insert(id, Pending { start, progress, stage: PendingStage::New });
        self.needs_review.set(true);
    }

    /// Returns the member and the routine, or `None` if the script is not running on that entity.
    pub fn find(&self, start: &Start) -> Option<(Rc<Member>, Option<Factory>)> {
        let scripts = self.scripts.borrow();
        let seat = scripts.get(&start.script_key())?;
        Some((seat.member.clone(), seat.factories.get(&start.routine).cloned()))
    }
}
