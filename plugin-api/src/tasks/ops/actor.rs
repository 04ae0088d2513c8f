//! Getting an [`Actor`] in a task.

use std::panic::Location;
use std::task::Poll;

use crate::tasks::ops::calls::recorded;
use crate::tasks::record::log::Fingerprint;
use crate::tasks::scheduler::actors::{exists, find_entity, look_up_late_handles};
use crate::tasks::scheduler::queues::{current_task, require_task};
use crate::tasks::task::actor::{Actor, Found};
use crate::tasks::task::lease;
use crate::tasks::task::slot::CallSite;

/// Returns a handle to the entity with that name. If there is none, the task that uses the handle
/// fails.
#[track_caller]
pub fn actor(name: impl AsRef<str>) -> Actor {
    Actor::named(name.as_ref())
}

/// Returns a handle to the entity that the task's script is attached to.
#[track_caller]
pub fn this_actor() -> Actor {
    let task = require_task();
    let Some((entity, name)) = task.owner.as_ref().and_then(|owner| owner.attached_to.clone())
    else {
        panic!("this task runs for no entity; start it with `:run SCRIPT ENTITY`")
    };
    Actor::new(name, Found::Entity(entity))
}

impl Actor {
    /// Returns whether the entity has been removed from the game, or never existed. The future is
    /// ready at once; it is a future because a typed line releases the game only at an `.await`.
    #[track_caller]
    pub fn is_gone(&self) -> impl Future<Output = bool> + use<> {
        let (actor, at) = (self.clone(), Location::caller());
        std::future::poll_fn(move |_| Poll::Ready(!actor.is_there(at)))
    }

    #[inline(never)]
    fn is_there(&self, at: CallSite) -> bool {
        look_up_late_handles();
        recorded(Fingerprint::of("is_there"), at, |_| self.known_entity().is_some_and(exists))
    }

    #[track_caller]
    #[inline(never)]
    fn named(name: &str) -> Self {
        let found = match is_game_available() {
            true => {
                let call = Fingerprint::of("actor").and(name.as_bytes());
                recorded(call, Location::caller(), |_| find_entity(name))
                    .map_or(Found::Nothing, Found::Entity)
            }
            false => Found::NotYet,
        };
        Self::new(name.into(), found)
    }
}

fn is_game_available() -> bool {
    lease::is_available() && current_task().is_some()
}
