//! The public handles: [`Events`] and [`Subscription`].

use std::any::Any;
use std::fmt::{self, Debug};
use std::rc::{Rc, Weak};

use crate::call::context::Context;
use crate::events::event::{Delivery, Event, Kind};
use crate::events::hub::Hub;
use crate::events::pattern;
use crate::events::subscribers::{Handler, Subscriber};
use crate::values::entity::EntityId;

/// Carries events and hooks between the game, plugins, scripts and typed lines. At the prompt this
/// is `events`.
///
/// An event is queued and delivered later, and a hook is called at once. Names are paths such as
/// `weapon/fire`. In a pattern, `*` matches one part of a name, and a final `**` matches all the
/// remaining parts. A subscriber receives only payloads of the type that it takes. A clone is
/// another handle to the same events.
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
    /// Queues an event. Its handlers borrow the game, so they run after the publisher has returned.
    #[track_caller]
    pub fn publish<T: Any + Debug>(&self, name: &str, payload: T) {
        self.0.publish(name, None, Kind::event::<T>(), Box::new(payload));
    }

    /// Queues an event about one entity.
    #[track_caller]
    pub fn publish_on<T: Any + Debug>(&self, entity: EntityId, name: &str, payload: T) {
        self.0.publish(name, Some(entity), Kind::event::<T>(), Box::new(payload));
    }

    /// Calls each subscriber at once, so that it can read or change `context`.
    ///
    /// Hooks are not re-entrant. A handler that is already running is skipped, and so are the
    /// handlers of the script or plugin that calls the hook.
    pub fn hook<T: Any + Debug>(&self, name: &str, context: &mut T) {
        self.0.dispatch(name, None, Kind::hook::<T>(), context, None);
    }

    /// Like [`hook`](Self::hook), for a caller that must not continue with a partial result. The
    /// error names a subscriber that failed, or that was skipped because it is running.
    pub fn try_hook<T: Any + Debug>(&self, name: &str, context: &mut T) -> Result<(), String> {
        self.0.dispatch(name, None, Kind::hook::<T>(), context, None).map_or(Ok(()), Err)
    }

    /// Calls a hook about one entity.
    pub fn hook_on<T: Any + Debug>(&self, entity: EntityId, name: &str, context: &mut T) {
        self.0.dispatch(name, Some(entity), Kind::hook::<T>(), context, None);
    }

    /// Subscribes to the events whose names match `pattern`.
    ///
    /// # Panics
    /// Panics if the pattern has a `*` inside a part, or a `**` before its end.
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

    /// Subscribes to hooks. The handler does not get the game, because the caller may be borrowing
    /// it.
    ///
    /// # Panics
    /// Panics if the pattern is invalid, as [`on`](Self::on) does.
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

/// A handle to a subscribed handler. Dropping it does not unsubscribe the handler.
///
/// ```
/// use sideline_api::{Event, Events};
///
/// let events = Events::default();
/// let bonus = events.on_hook("damage", |damage: &mut Event<u32>| **damage += 1);
/// events.on_hook("damage", |damage: &mut Event<u32>| **damage *= 10).priority(1);
///
/// let mut damage = 2u32;
/// events.hook("damage", &mut damage);
/// assert_eq!(damage, 21);
///
/// bonus.cancel();
/// assert!(!bonus.is_active());
/// ```
#[derive(Clone)]
pub struct Subscription {
    hub: Weak<Hub>,
    id: u64,
    subscriber: Weak<Subscriber>,
}

impl Subscription {
    /// Sets the priority, which is 0 by default. Handlers with a higher priority run earlier, and
    /// those with the same priority run in the order in which they subscribed.
    pub fn priority(self, priority: i32) -> Self {
        self.subscriber.upgrade().inspect(|subscriber| subscriber.priority.set(priority));
        self
    }

    /// Ignores what is published on any other entity. With `None`, the handler receives the events
    /// of all entities.
    pub fn entity(self, entity: Option<EntityId>) -> Self {
        if let (Some(hub), Some(subscriber)) = (self.hub.upgrade(), self.subscriber.upgrade()) {
            hub.narrow(&subscriber, entity);
        }
        self
    }

    /// Returns whether the handler would be called: it is not cancelled, and its script or plugin
    /// is not paused.
    pub fn is_active(&self) -> bool {
        self.subscriber.upgrade().is_some_and(|subscriber| subscriber.is_active())
    }

    /// Sets the name that lists and reports show instead of the owner's.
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
