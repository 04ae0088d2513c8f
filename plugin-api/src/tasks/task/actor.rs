//! Handles to the game's named entities.
//!
//! A typed line or a handler is borrowing the game when it asks for a handle, so the name cannot be
//! looked up at once. Such a *late* handle is resolved as soon as the game is released.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::{Rc, Weak};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::values::entity::{EntityId, Lookup};

/// A handle to one of the game's [entities](crate::Entities). Two handles to the same entity are
/// equal. A new entity that has the same name as an earlier one is a different actor.
#[derive(Clone)]
pub struct Actor(Rc<Handle>);

struct Handle {
    name: RefCell<String>,
    found: Cell<Found>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    NotYet,
    Nothing,
    Entity(EntityId),
    Gone(EntityId),
}

thread_local! {
    static NOT_YET: RefCell<Vec<Weak<Handle>>> = const { RefCell::new(Vec::new()) };
    /// The late handles that have been resolved. Their names are kept up to date, because they are
    /// compared by name with handles that are not resolved yet.
    static LATE: RefCell<Vec<Weak<Handle>>> = const { RefCell::new(Vec::new()) };
}

impl Actor {
    /// Returns the entity's name as it was when the handle was made or last looked up.
    pub fn name(&self) -> String {
        self.0.name.borrow().clone()
    }

    /// Returns the entity's id.
    ///
    /// # Panics
    /// Panics if there was no such entity, or if the line that made the handle is still borrowing
    /// the game.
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

    pub(crate) fn new(name: String, found: Found) -> Self {
        let handle = Rc::new(Handle { name: name.into(), found: found.into() });
        if found == Found::NotYet {
            NOT_YET.with_borrow_mut(|handles| handles.push(Rc::downgrade(&handle)));
        }
        Self(handle)
    }

    pub(crate) fn known_entity(&self) -> Option<EntityId> {
        match self.0.found.get() {
            Found::Entity(entity) | Found::Gone(entity) => Some(entity),
            Found::NotYet | Found::Nothing => None,
        }
    }

    pub(crate) fn never_there(&self) -> String {
        format!("no object is named `{}`", self.name())
    }
}

pub fn has_late_handles() -> bool {
    NOT_YET.with_borrow(|handles| !handles.is_empty())
}

/// Updates the resolved late handles. Call it before running code that may make new ones.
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

/// Looks up each late handle with `find`.
pub fn resolve_late_handles(find: impl Fn(&str) -> Option<EntityId>) {
    for handle in NOT_YET.take().iter().filter_map(Weak::upgrade) {
        let found = find(&handle.name.borrow());
        handle.found.set(found.map_or(Found::Nothing, Found::Entity));
        LATE.with_borrow_mut(|handles| handles.push(Rc::downgrade(&handle)));
    }
}
