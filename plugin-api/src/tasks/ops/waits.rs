//! Waiting for time, a frame, a condition or an event.

use std::any::Any;
use std::cell::Cell;
use std::panic::Location;
use std::rc::Rc;

use futures_concurrency::future::Race;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::call::context::{Call, Context};
use crate::events::event::{self, Delivery, Event};
use crate::events::pattern;
use crate::tasks::ops::calls::with_game_at;
use crate::tasks::ops::future::Wait;
use crate::tasks::record::log::to_bytes;
use crate::tasks::task::job::{Job, Work};
use crate::tasks::task::raw::BoxFuture;
use crate::tasks::task::slot::{EventWait, Extractor, Kind};
use crate::values::entity::EntityId;

/// Waits for `seconds` of game time, and at least until the next frame.
#[track_caller]
pub fn wait(seconds: f32) -> Wait {
    Wait::new(Kind::Time { seconds: seconds.max(0.0), until: 0.0 }, Location::caller())
}

/// Waits for the next frame in which game time passes.
#[track_caller]
pub fn next_frame() -> Wait {
    Wait::new(Kind::Frame, Location::caller())
}

/// Awaits a future for at most `seconds` of game time. If it takes longer, it is dropped and the
/// result is `None`.
#[track_caller]
pub fn timeout<F: IntoFuture>(seconds: f32, future: F) -> impl Future<Output = Option<F::Output>> {
    let limit = wait(seconds);
    let too_late = async {
        limit.await;
        None
    };
    (async { Some(future.await) }, too_late).race()
}

/// Waits until the condition holds. The condition is tested at once, and then in each frame.
#[track_caller]
pub fn until<Game: 'static>(
    condition: impl Fn(&Game) -> bool + 'static,
) -> impl Future<Output = ()> {
    until_erased(Rc::new(move |call| condition(Context::new(call).game)))
}

type Condition = Rc<dyn Fn(Call<'_>) -> bool>;

#[track_caller]
fn until_erased(condition: Condition) -> BoxFuture {
    let at = Location::caller();
    Box::pin(async move {
        if !with_game_at(at, "until", &*condition) {
            Job::wait(None, Box::new(condition), at).await;
        }
    })
}

impl Work for Condition {
    fn advance(&mut self, call: Call<'_>, _: Option<EntityId>, _: f32) -> Option<Vec<u8>> {
        self(call).then(Vec::new)
    }

    fn describe(&self) -> String {
        "a condition".into()
    }
}

/// Waits for the next event whose name matches the pattern, and returns a copy of its payload.
#[track_caller]
pub fn next_event<T: Serialize + DeserializeOwned + 'static>(
    pattern: &str,
) -> impl Future<Output = T> + use<T> {
    let extract = |delivery: Delivery<'_>| Some(to_bytes(&*delivery.into_event::<T>()));
    EventWait::wait(pattern, event::Kind::event::<T>(), Box::new(extract)).value()
}

/// Waits for the next matching event for which `pick` returns `Some`, and returns that value. The
/// payload itself does not need to implement serde's traits.
#[track_caller]
pub fn next_event_with<T: Any, Picked: Serialize + DeserializeOwned, Pick>(
    pattern: &str,
    pick: Pick,
) -> impl Future<Output = Picked> + use<T, Picked, Pick>
where
    Pick: Fn(&Event<'_, T>) -> Option<Picked> + 'static,
{
    let extract = move |delivery: Delivery<'_>| Some(to_bytes(&pick(&delivery.into_event())?));
    EventWait::wait(pattern, event::Kind::event::<T>(), Box::new(extract)).value()
}

impl EventWait {
    #[track_caller]
    fn wait(pattern: &str, kind: event::Kind, extract: Extractor) -> Wait {
        pattern::assert_is_pattern(pattern);
        let event_wait =
            Self { pattern: pattern.into(), kind, extract, subscription: Cell::new(None) };
        Wait::new(Kind::Event(event_wait.into()), Location::caller())
    }
}
