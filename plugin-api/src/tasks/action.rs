//! Waits that do something in each frame.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::panic::Location;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::record::{Fingerprint, from_bytes, to_bytes};
use super::task::{Place, Task};
use super::wait::{Kind, Wait};
use super::{Actor, calls};
use crate::runtime::{Call, short_type_name};
use crate::{Context, EntityId};

/// Something that an [`Actor`] does and the game completes: a walk, a speech, an animation. The
/// value holds how far it has come, and a save holds the value.
pub trait GameAction: Debug + Serialize + DeserializeOwned + 'static {
    /// The game's state.
    type Game: 'static;
    /// What the task gets.
    type Output: Serialize + DeserializeOwned;

    /// Called in each frame, unless another task has locked the actor. `Some` completes it.
    fn advance(
        &mut self,
        cx: &mut Context<'_, Self::Game>,
        actor: EntityId,
        dt: f32,
    ) -> Option<Self::Output>;

    /// It is suspended, or will not be completed. Its actor is still there.
    #[expect(unused_variables, reason = "the names document it")]
    fn halt(&mut self, cx: &mut Context<'_, Self::Game>, actor: EntityId) {}
}

impl Actor {
    /// Has it do something, from the next frame on. If it is gone before the end, the task fails.
    #[track_caller]
    pub fn perform<A: GameAction>(&self, action: A) -> impl Future<Output = A::Output> + use<A> {
        Job::wait(Some(self.clone()), Box::new(Performed(action)), Location::caller()).value()
    }
}

/// A [`GameAction`], a tween or a condition, with its types erased.
pub trait Work {
    fn advance(&mut self, call: Call<'_>, actor: Option<EntityId>, dt: f32) -> Option<Vec<u8>>;

    fn halt(&mut self, _call: Call<'_>, _actor: EntityId) {}

    fn describe(&self) -> String;

    /// With its first state, this tells it from other work.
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

struct Performed<A>(A);

impl<A: GameAction> Work for Performed<A> {
    fn advance(&mut self, call: Call<'_>, actor: Option<EntityId>, dt: f32) -> Option<Vec<u8>> {
        Some(to_bytes(&self.0.advance(&mut Context::new(call), actor?, dt)?))
    }

    fn halt(&mut self, call: Call<'_>, actor: EntityId) {
        self.0.halt(&mut Context::new(call), actor);
    }

    fn describe(&self) -> String {
        format!("{:?}", self.0)
    }

    fn type_name(&self) -> &'static str {
        std::any::type_name::<A>()
    }

    fn save(&self) -> Vec<u8> {
        to_bytes(&self.0)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<(), String> {
        from_bytes(saved).map(|action| self.0 = action)
    }
}

pub struct Job {
    pub actor: Option<Actor>,
    /// It has advanced since it began or was halted.
    pub is_active: Cell<bool>,
    pub work: RefCell<Box<dyn Work>>,
}

impl Job {
    pub fn wait(actor: Option<Actor>, work: Box<dyn Work>, at: Place) -> Wait {
        let job = Self { actor, is_active: Cell::new(false), work: RefCell::new(work) };
        Wait::new(Kind::Work(job.into()), at)
    }

    pub fn entity(&self) -> Option<EntityId> {
        self.actor.as_ref()?.known_entity()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let work = self.work.borrow();
        let kind = Fingerprint::of(&short_type_name(work.type_name())).and(&work.save());
        kind.and(&self.entity().map_or(0, |entity| entity.0).to_le_bytes())
    }

    /// One frame of it, for the current task.
    pub fn advance(&self, task: &Task, at: Place, dt: f32) -> Option<Vec<u8>> {
        let entity = self.actor.as_ref().map(|actor| actor.present(at));
        if entity.is_some_and(|entity| task.scheduler.locks.holder(entity, task).is_some()) {
            return None;
        }
        self.is_active.set(true);
        let advance = |call: Call<'_>| self.work.borrow_mut().advance(call, entity, dt);
        let result = task.unrecorded(|| calls::lend(task, advance)).flatten();
        self.is_active.set(result.is_none());
        result
    }

    pub fn halt(&self, task: &Task) {
        let Some(entity) = self.entity().filter(|_| self.is_active.take()) else { return };
        let halt = |call: Call<'_>| {
            if (task.scheduler.lookup.get().has)(call.game, entity) {
                self.work.borrow_mut().halt(call, entity);
            }
        };
        task.unrecorded(|| calls::lend(task, halt));
    }
}
