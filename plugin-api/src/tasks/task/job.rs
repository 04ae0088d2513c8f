//! Work that a wait does in each frame.

use std::cell::{Cell, RefCell};

use crate::base::names::short_type_name;
use crate::call::context::Call;
use crate::tasks::record::log::Fingerprint;
use crate::tasks::task::actor::Actor;
use crate::values::entity::EntityId;

/// A [`GameAction`](crate::tasks::GameAction), a tween or a condition, with its types erased.
pub trait Work {
    fn advance(&mut self, call: Call<'_>, actor: Option<EntityId>, dt: f32) -> Option<Vec<u8>>;

    fn halt(&mut self, _call: Call<'_>, _actor: EntityId) {}

    fn describe(&self) -> String;

    /// Together with the initial state, this name identifies the work in a record.
    fn type_name(&self) -> &'static str {
        ""
    }

    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    fn restore(&mut self, _saved: &[u8]) -> Result<(), String> {
        Ok(())
    }
}

/// A piece of [`Work`] in progress, with the actor that performs it, if any.
pub struct Job {
    pub actor: Option<Actor>,
    /// Whether the job has advanced since it began or was last halted.
    pub is_active: Cell<bool>,
    pub work: RefCell<Box<dyn Work>>,
}

impl Job {
    pub fn entity(&self) -> Option<EntityId> {
        self.actor.as_ref()?.known_entity()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let work = self.work.borrow();
        let kind = Fingerprint::of(&short_type_name(work.type_name())).and(&work.save());
        kind.and(&self.entity().map_or(0, |entity| entity.0).to_le_bytes())
    }
}
