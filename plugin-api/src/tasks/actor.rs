//! Handles to the game's named objects.
//!
//! A line or a handler is holding the game when it asks for one, so such a handle is looked up as
//! soon as that has let go.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::panic::Location;
use std::rc::{Rc, Weak};
use std::task::Poll;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::calls::recorded;
use super::lease;
use super::record::Fingerprint;
use super::task::{self, Place};
use crate::EntityId;
use crate::entity::Lookup;

/// One of the game's [entities](crate::Entities). Two handles to the same one are equal, and a new
/// one of the same name is another.
#[derive(Clone)]
pub struct Actor(Rc<Handle>);

struct Handle {
    name: RefCell<String>,
    found: Cell<Found>,
}

#[derive(Clone, Copy, PartialEq)]
enum Found {
    NotYet,
    Nothing,
    Entity(EntityId),
    Gone(EntityId),
}

thread_local! {
    static NOT_YET: RefCell<Vec<Weak<Handle>>> = const { RefCell::new(Vec::new()) };
    /// Those that were so once. They are kept up to date, to be compared with new ones by name.
    static LATE: RefCell<Vec<Weak<Handle>>> = const { RefCell::new(Vec::new()) };
}

/// The object of that name. If there is none, the task that uses the handle fails.
#[track_caller]
pub fn actor(name: impl AsRef<str>) -> Actor {
    Actor::named(name.as_ref())
}

/// The entity that the task's script is attached to.
#[track_caller]
pub fn this_actor() -> Actor {
    let task = task::require();
    let Some((entity, name)) = task.owner.as_ref().and_then(|owner| owner.attached_to.clone())
    else {
        panic!("this task runs for no entity; start it with `:run SCRIPT ENTITY`")
    };
    Actor::new(name, Found::Entity(entity))
}

impl Actor {
    /// As it was when the handle was made, or last looked up.
    pub fn name(&self) -> String {
        self.0.name.borrow().clone()
    }

    /// Its id.
    ///
    /// # Panics
    /// If there was no such object, or if the line that has made the handle still holds the game.
    #[track_caller]
    pub fn entity(&self) -> EntityId {
        match self.0.found.get() {
            Found::Entity(entity) | Found::Gone(entity) => entity,
            Found::Nothing => panic!("{}", self.never_there()),
            Found::NotYet => {
                panic!(
                    "{self:?} is looked up at the line's next `.await`, or at its end; until then, ask the game for its id"
                )
            }
        }
    }

    /// Whether it has been removed from the game, or was never there. The answer comes at once; a
    /// line must await it to let go of the game.
    #[track_caller]
    pub fn is_gone(&self) -> impl Future<Output = bool> + use<> {
        let (actor, at) = (self.clone(), Location::caller());
        std::future::poll_fn(move |_| Poll::Ready(!actor.is_there(at)))
    }

    #[inline(never)]
    fn is_there(&self, at: Place) -> bool {
        look_up_late_handles();
        recorded(Fingerprint::of("is_there"), at, |_| self.known_entity().is_some_and(exists))
    }

    #[track_caller]
    #[inline(never)]
    fn named(name: &str) -> Self {
        let found = match is_game_at_hand() {
            true => {
                let call = Fingerprint::of("actor").and(name.as_bytes());
                recorded(call, Location::caller(), |_| find(name))
                    .map_or(Found::Nothing, Found::Entity)
            }
            false => Found::NotYet,
        };
        Self::new(name.into(), found)
    }

    fn new(name: String, found: Found) -> Self {
        let handle = Rc::new(Handle { name: name.into(), found: found.into() });
        if found == Found::NotYet {
            NOT_YET.with_borrow_mut(|handles| handles.push(Rc::downgrade(&handle)));
        }
        Self(handle)
    }

    pub(super) fn known_entity(&self) -> Option<EntityId> {
        match self.0.found.get() {
            Found::Entity(entity) | Found::Gone(entity) => Some(entity),
            Found::NotYet | Found::Nothing => None,
        }
    }

    /// Ends the task unless the name has meant something.
    pub(super) fn found(&self, at: Place) -> EntityId {
        look_up_late_handles();
        self.known_entity().unwrap_or_else(|| task::give_up(at, self.never_there()))
    }

    /// Ends the task unless it is in the game now.
    pub(super) fn present(&self, at: Place) -> EntityId {
        Some(self.found(at)).filter(|&entity| exists(entity)).unwrap_or_else(|| {
            task::give_up(
                at,
                format_args!("`{}` is gone; `is_gone().await` can ask first", self.name()),
            )
        })
    }

    fn never_there(&self) -> String {
        format!("no object is named `{}`", self.name())
    }
}

fn is_game_at_hand() -> bool {
    lease::is_on_offer() && task::current().is_some()
}

fn find(name: &str) -> Option<EntityId> {
    lease::borrow(|call| (call.tasks.0.lookup.get().find)(call.game, name))?
}

pub fn exists(entity: EntityId) -> bool {
    lease::borrow(|call| (call.tasks.0.lookup.get().has)(call.game, entity)).unwrap_or(true)
}

pub fn has_late_handles() -> bool {
    NOT_YET.with_borrow(|handles| !handles.is_empty())
}

/// Does nothing unless the game is on offer.
pub fn look_up_late_handles() {
    if has_late_handles() && lease::is_on_offer() {
        for handle in NOT_YET.take().iter().filter_map(Weak::upgrade) {
            let found = find(&handle.name.borrow());
            handle.found.set(found.map_or(Found::Nothing, Found::Entity));
            LATE.with_borrow_mut(|handles| handles.push(Rc::downgrade(&handle)));
        }
    }
}

/// Call before code runs that may make late handles.
pub fn refresh_late_handles(game: &dyn Any, lookup: Lookup) {
    let mut handles = LATE.take();
    handles.retain(|handle| {
        let Some(handle) = handle.upgrade() else { return false };
        let (Found::Entity(entity) | Found::Gone(entity)) = handle.found.get() else {
            return false;
        };
        let name = (lookup.name)(game, entity);
        handle.found.set(if name.is_some() { Found::Entity(entity) } else { Found::Gone(entity) });
        name.into_iter().for_each(|name| _ = handle.name.replace(name));
        true
    });
    LATE.with_borrow_mut(|late| late.extend(handles));
}

impl PartialEq for Actor {
    fn eq(&self, other: &Self) -> bool {
        match (self.0.found.get(), other.0.found.get()) {
            (Found::NotYet, Found::NotYet | Found::Entity(_))
            | (Found::Entity(_), Found::NotYet)
            | (Found::Nothing, Found::Nothing) => self.0.name == other.0.name,
            _ => self.known_entity().is_some() && self.known_entity() == other.known_entity(),
        }
    }
}

impl From<EntityId> for Actor {
    fn from(entity: EntityId) -> Self {
        Self::new(format!("entity {}", entity.0), Found::Entity(entity))
    }
}

impl fmt::Debug for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Actor").field(&self.name()).finish()
    }
}

impl Serialize for Actor {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        (self.name(), self.known_entity()).serialize(to)
    }
}

impl<'de> Deserialize<'de> for Actor {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (name, entity): (String, Option<EntityId>) = Deserialize::deserialize(from)?;
        Ok(Self::new(name, entity.map_or(Found::NotYet, Found::Entity)))
    }
}
