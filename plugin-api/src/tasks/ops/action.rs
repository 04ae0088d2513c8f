//! Actions, which are waits that do some work in each frame.

use std::fmt::Debug;
use std::panic::Location;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::call::context::{Call, Context};
use crate::tasks::record::log::{from_bytes, to_bytes};
use crate::tasks::task::actor::Actor;
use crate::tasks::task::job::{Job, Work};
use crate::values::entity::EntityId;

/// Something that an [`Actor`] does over several frames, such as a walk, a speech or an animation.
/// The value holds the action's progress, and is included in saves.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use sideline_api::tasks::{Actor, GameAction};
/// use sideline_api::{Context, EntityId};
///
/// struct Game {
///     positions: Vec<f32>,
/// }
///
/// #[derive(Debug, Serialize, Deserialize)]
/// struct WalkTo(f32);
///
/// impl GameAction for WalkTo {
///     type Game = Game;
///     type Output = ();
///
///     fn advance(&mut self, cx: &mut Context<Game>, actor: EntityId, dt: f32) -> Option<()> {
///         let position = &mut cx.game.positions[actor.0 as usize];
///         *position = self.0.min(*position + dt);
///         (*position == self.0).then_some(())
///     }
/// }
///
/// let mut game = Game { positions: vec![0.0] };
/// # let mut services = sideline_api::runtime::Services::default();
/// # let (tasks, scheduler) = (services.tasks.clone(), services.scheduler());
/// # let mut play = |game: &mut Game, dt| {
/// #     services.call(game, None, |call| scheduler.settle(call));
/// #     services.call(game, None, |call| scheduler.advance(call, dt));
/// # };
/// tasks.spawn("walk", Actor::from(EntityId(0)).perform(WalkTo(1.5)));
///
/// play(&mut game, 1.0); // The console plays a frame of one second.
/// play(&mut game, 1.0);
/// assert_eq!(game.positions, [1.5]);
/// assert!(tasks.named("walk").is_empty());
/// ```
pub trait GameAction: Debug + Serialize + DeserializeOwned + 'static {
    /// The game's state.
    type Game: 'static;
    /// The result that the awaiting task gets.
    type Output: Serialize + DeserializeOwned;

    /// Called in each frame, unless another task has locked the actor. Return `Some` to complete
    /// the action.
    fn advance(
        &mut self,
        cx: &mut Context<'_, Self::Game>,
        actor: EntityId,
        dt: f32,
    ) -> Option<Self::Output>;

    /// Called when the action is suspended or cancelled, provided that its actor still exists.
    #[expect(unused_variables, reason = "the names document it")]
    fn halt(&mut self, cx: &mut Context<'_, Self::Game>, actor: EntityId) {}
}

impl Actor {
    /// Makes the actor perform an action, starting in the next frame. The task fails if the actor
    /// is removed before the action completes.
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
