//! Waits that do something in each frame.

use std::fmt::Debug;
use std::panic::Location;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::call::context::{Call, Context};
use crate::tasks::record::log::{from_bytes, to_bytes};
use crate::tasks::task::actor::Actor;
use crate::tasks::task::job::{Job, Work};
use crate::values::entity::EntityId;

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
