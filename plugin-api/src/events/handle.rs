//! Events, which are queued, and hooks, which are called at once.

use std::any::Any;
use std::fmt::{self, Debug};
use std::rc::{Rc, Weak};

use crate::call::context::Context;
use crate::events::event::{Delivery, Event, Kind};
use crate::events::hub::Hub;
use crate::events::pattern;
use crate::events::subscribers::{Handler, Subscriber};
use crate::values::entity::EntityId;

/// What the game, plugins, scripts and lines say to each other. At the prompt this is `events`.
///
/// Names are paths such as `weapon/fire`. In a pattern, `*` stands for one part of a name, and a
/// last `**` for all the rest. A subscriber hears only payloads of the type that it takes.
/// A clone is another handle to the same events.
///
/// ```
/// use sideline_api::{Event, Events};
///
/// let events = Events::default();
/// events.on_hook("damage/*", |damage: &mut Event<u32>| **damage *= 2);
/// let mut damage = 5u32;
/// events.hook("damage/fire", &mut damage);
/// assert_eq!(damage, 10);
/// ```
#[derive(Clone, Default)]
pub struct Events(pub(crate) Rc<Hub>);

impl Events {
    /// Queues an event. Its handlers get the game, so they run when the publisher has returned.
    #[track_caller]
    pub fn publish<T: Any + Debug>(&self, name: &str, payload: T) {
        self.0.publish(name, None, Kind::event::<T>(), Box::new(payload));
    }

    /// Queues an event about one entity.
    #[track_caller]
    pub fn publish_on<T: Any + Debug>(&self, entity: EntityId, name: &str, payload: T) {
        self.0.publish(name, Some(entity), Kind::event::<T>(), Box::new(payload));
    }

    /// Lets each subscriber answer or alter `context` before this returns.
    ///
    /// Nothing is entered twice: a handler that is running is left out, and so is a script or
    /// plugin that is itself the caller.
    pub fn hook<T: Any + Debug>(&self, name: &str, context: &mut T) {
        self.0.dispatch(name, None, Kind::hook::<T>(), context, None);
    }

    /// As [`hook`](Self::hook), for a caller that must not go on with half an answer. The error
    /// names a subscriber that failed, or that was left out because it is running.
    pub fn try_hook<T: Any + Debug>(&self, name: &str, context: &mut T) -> Result<(), String> {
        self.0.dispatch(name, None, Kind::hook::<T>(), context, None).map_or(Ok(()), Err)
    }

    /// Calls a hook about one entity.
    pub fn hook_on<T: Any + Debug>(&self, entity: EntityId, name: &str, context: &mut T) {
        self.0.dispatch(name, Some(entity), Kind::hook::<T>(), context, None);
    }

    /// Subscribes to events.
    ///
    /// # Panics
    /// If the pattern has a `*` inside a part, or a `**` before its end.
    #[track_caller]
    pub fn on<Game: 'static, T: 'static>(
        &self,
        pattern: &str,
        mut handler: impl FnMut(&mut Context<'_, Game>, &Event<'_, T>) + 'static,
    ) -> Subscription {
        let handler = Box::new(move |mut delivery: Delivery<'_>| {
            handler(&mut Context::new(delivery.take_call()), &delivery.into_event());
        });
        self.subscribe(pattern, Kind::event::<T>(), handler)
    }

    /// Subscribes to hooks. The handler does not get the game, which the caller may be holding.
    ///
    /// # Panics
    /// As [`on`](Self::on).
    #[track_caller]
    pub fn on_hook<T: 'static>(
        &self,
        pattern: &str,
        mut handler: impl FnMut(&mut Event<'_, T>) + 'static,
    ) -> Subscription {
        let handler = Box::new(move |delivery: Delivery<'_>| handler(&mut delivery.into_event()));
        self.subscribe(pattern, Kind::hook::<T>(), handler)
    }

    #[track_caller]
    pub(crate) fn subscribe(&self, pattern: &str, kind: Kind, handler: Handler) -> Subscription {
        pattern::assert_is_pattern(pattern);
        let subscriber = self.0.subscribe(pattern, kind, handler);
        Subscription {
            hub: Rc::downgrade(&self.0),
            id: subscriber.id,
            subscriber: Rc::downgrade(&subscriber),
        }
    }
}

impl Debug for Events {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Events").field("subscribers", &self.0.list().len()).finish()
    }
}

/// A handler's place among the subscribers. Dropping this leaves it subscribed.
#[derive(Clone)]
pub struct Subscription {
    hub: Weak<Hub>,
    id: u64,
    subscriber: Weak<Subscriber>,
}

impl Subscription {
    /// Higher runs earlier. The default is 0, and equals run in the order that they subscribed.
    pub fn priority(self, priority: i32) -> Self {
        self.subscriber.upgrade().inspect(|subscriber| subscriber.priority.set(priority));
        self
    }

    /// Leaves out what is published on other entities than this. `None` hears them all.
    pub fn entity(self, entity: Option<EntityId>) -> Self {
        if let (Some(hub), Some(subscriber)) = (self.hub.upgrade(), self.subscriber.upgrade()) {
            hub.narrow(&subscriber, entity);
        }
        self
    }

    /// Whether its handler would be called: it is not cancelled, and its script or plugin not paused.
    pub fn is_active(&self) -> bool {
        self.subscriber.upgrade().is_some_and(|subscriber| subscriber.is_active())
    }

    /// For lists and reports.
    pub(crate) fn with_alias(self, listener: impl fmt::Display) -> Self {
        self.subscriber
            .upgrade()
            .inspect(|subscriber| _ = subscriber.alias.set(listener.to_string()));
        self
    }

    /// Unsubscribes.
    pub fn cancel(&self) {
        if let (Some(hub), Some(subscriber)) = (self.hub.upgrade(), self.subscriber.upgrade()) {
            hub.discard(&subscriber);
        }
    }
}

impl Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Subscription({})", self.id)
    }
}
