//! Waiting for time, a frame, a condition or an event.

use std::any::Any;
use std::cell::Cell;
use std::panic::Location;
use std::rc::Rc;

use futures_concurrency::future::Race;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::action::{Job, Work};
use super::calls::with_game_at;
use super::record::to_bytes;
use super::task::Task;
use super::wait::{Kind, Wait};
use crate::events::{self, Delivery};
use crate::runtime::Call;
use crate::{Context, EntityId, Event, Subscription};

/// Waits for so much game time, and at least until the next frame.
#[track_caller]
pub fn wait(seconds: f32) -> Wait {
    Wait::new(Kind::Time { seconds: seconds.max(0.0), until: 0.0 }, Location::caller())
}

/// Waits for the next frame in which game time passes.
#[track_caller]
pub fn next_frame() -> Wait {
    Wait::new(Kind::Frame, Location::caller())
}

/// `None` if the future takes longer than so much game time. It is then dropped.
#[track_caller]
pub fn timeout<F: IntoFuture>(seconds: f32, future: F) -> impl Future<Output = Option<F::Output>> {
    let limit = wait(seconds);
    let too_late = async {
        limit.await;
        None
    };
    (async { Some(future.await) }, too_late).race()
}

/// Waits until the condition holds. It is asked now, and then in each frame.
#[track_caller]
pub fn until<Game: 'static>(
    condition: impl Fn(&Game) -> bool + 'static,
) -> impl Future<Output = ()> {
    until_erased(Rc::new(move |call| condition(Context::new(call).game)))
}

type Condition = Rc<dyn Fn(Call<'_>) -> bool>;

#[track_caller]
fn until_erased(condition: Condition) -> super::task::BoxFuture {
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

/// Waits for the next event whose name matches the pattern, and gives a copy of its payload.
#[track_caller]
pub fn next_event<T: Serialize + DeserializeOwned + 'static>(
    pattern: &str,
) -> impl Future<Output = T> + use<T> {
    let hear = |delivery: Delivery<'_>| Some(to_bytes(&*delivery.into_event::<T>()));
    Ear::wait(pattern, events::Kind::event::<T>(), Box::new(hear)).value()
}

/// Waits for the next such event of which `pick` makes something. The payload needs no serde.
#[track_caller]
pub fn next_event_with<T: Any, Picked: Serialize + DeserializeOwned, Pick>(
    pattern: &str,
    pick: Pick,
) -> impl Future<Output = Picked> + use<T, Picked, Pick>
where
    Pick: Fn(&Event<'_, T>) -> Option<Picked> + 'static,
{
    let hear = move |delivery: Delivery<'_>| Some(to_bytes(&pick(&delivery.into_event())?));
    Ear::wait(pattern, events::Kind::event::<T>(), Box::new(hear)).value()
}

type Hear = Box<dyn Fn(Delivery<'_>) -> Option<Vec<u8>>>;

/// A wait for an event.
pub struct Ear {
    pub pattern: String,
    kind: events::Kind,
    hear: Hear,
    subscription: Cell<Option<Subscription>>,
}

impl Ear {
    #[track_caller]
    fn wait(pattern: &str, kind: events::Kind, hear: Hear) -> Wait {
        events::assert_is_pattern(pattern);
        let ear = Self { pattern: pattern.into(), kind, hear, subscription: Cell::new(None) };
        Wait::new(Kind::Event(ear.into()), Location::caller())
    }

    /// The task goes on during the delivery, so that it can wait again before the next event.
    pub fn open(self: &Rc<Self>, task: &Rc<Task>, serial: u64) {
        let (ear, listener) = (self.clone(), task.clone());
        let handler = Box::new(move |mut delivery: Delivery<'_>| {
            let (call, scheduler) = (delivery.take_call(), &listener.scheduler);
            scheduler.run_one(call, &listener, || {
                if let Some(value) = listener.unrecorded(|| (ear.hear)(delivery)) {
                    scheduler.resume(&listener, serial, value);
                }
            });
        });
        // As the game's, since a failure is the task's alone. Tasks hear last, oldest first.
        let events = &task.scheduler.events;
        let subscribe = || events.subscribe(&self.pattern, self.kind, handler);
        let subscription = events.0.supervisor.on_behalf_of(None, subscribe).in_the_name_of(task);
        let priority = i32::try_from(task.id).map_or(i32::MIN, |id| -id);
        self.subscription.set(Some(subscription.priority(priority)));
    }

    pub fn close(&self) {
        self.subscription.take().inspect(Subscription::cancel);
    }
}
