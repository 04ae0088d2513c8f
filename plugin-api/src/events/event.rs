use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::base::names::short_type_name;
use crate::call::context::Call;
use crate::values::entity::EntityId;

/// The argument of a handler. It derefs to the event's payload, or to the hook's context.
///
/// ```
/// use sideline_api::{EntityId, Event, Events};
///
/// let events = Events::default();
/// events.on_hook("describe/*", |text: &mut Event<String>| {
///     **text = format!("{} on {:?}", text.name(), text.entity());
/// });
///
/// let mut text = String::new();
/// events.hook_on(EntityId(7), "describe/door", &mut text);
/// assert_eq!(text, "describe/door on Some(EntityId(7))");
/// ```
#[derive(Debug)]
pub struct Event<'a, T> {
    name: &'a str,
    entity: Option<EntityId>,
    payload: &'a mut T,
}

impl<T> Event<'_, T> {
    /// Returns the name that the event was published under.
    pub fn name(&self) -> &str {
        self.name
    }

    /// Returns the entity that the event was published on, or `None` for a global event.
    pub fn entity(&self) -> Option<EntityId> {
        self.entity
    }
}

impl<T> Deref for Event<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.payload
    }
}

impl<T> DerefMut for Event<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.payload
    }
}

/// What a publisher and a subscriber must agree on besides the name: the payload's type, and
/// whether it is an event or a hook.
#[derive(Clone, Copy)]
pub struct Kind {
    is_hook: bool,
    payload: TypeId,
    payload_name: &'static str,
}

impl Kind {
    pub fn event<T: 'static>() -> Self {
        Self { is_hook: false, payload: TypeId::of::<T>(), payload_name: type_name::<T>() }
    }

    pub fn hook<T: 'static>() -> Self {
        Self { is_hook: true, ..Self::event::<T>() }
    }

    pub fn fits(self, other: Self) -> bool {
        self.is_hook == other.is_hook && self.payload == other.payload
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_hook { "hook" } else { "event" };
        write!(f, "{kind} of {}", short_type_name(self.payload_name))
    }
}

/// A handler's arguments, with their types erased.
pub struct Delivery<'a> {
    pub name: &'a str,
    pub entity: Option<EntityId>,
    pub payload: &'a mut dyn Any,
    /// The state of the script or plugin that subscribed.
    pub state: Option<&'a mut dyn Any>,
    /// Access to the game. It is `None` for a hook.
    pub call: Option<Call<'a>>,
}

impl<'a> Delivery<'a> {
    pub fn take_call(&mut self) -> Call<'a> {
        self.call.take().expect("an event is delivered with the game")
    }

    pub fn into_event<T: 'static>(self) -> Event<'a, T> {
        let Some(payload) = self.payload.downcast_mut() else { unreachable!("the kinds fit") };
        Event { name: self.name, entity: self.entity, payload }
    }
}
