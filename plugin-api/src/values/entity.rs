use std::any::Any;

use serde::{Deserialize, Serialize};

/// One of the game's things, by a number of the game's choosing. Scripts are attached to it, and
/// events are published on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(pub u64);

/// Lets the console find a game's entities by name, and notice when one is gone.
pub trait Entities {
    /// The entity that `:attach` means by `name`.
    fn find_entity(&self, name: &str) -> Option<EntityId>;

    /// What reports call it. `None` once it is gone.
    fn entity_name(&self, entity: EntityId) -> Option<String>;

    /// Asked in every frame for each attached script.
    fn has_entity(&self, entity: EntityId) -> bool {
        self.entity_name(entity).is_some()
    }
}

/// The game's [`Entities`], with its type erased.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "they are the trait's methods")]
pub struct Lookup {
    pub find: fn(&dyn Any, &str) -> Option<EntityId>,
    pub name: fn(&dyn Any, EntityId) -> Option<String>,
    pub has: fn(&dyn Any, EntityId) -> bool,
}

/// Entities are known by their numbers, and are never gone.
impl Default for Lookup {
    fn default() -> Self {
        Self {
            find: |_, number| number.parse().ok().map(EntityId),
            name: |_, entity| Some(entity.0.to_string()),
            has: |_, _| true,
        }
    }
}

impl Lookup {
    /// For a game that has them.
    pub fn of<Game: Entities + 'static>() -> Self {
        Self {
            find: |game, name| game.downcast_ref::<Game>()?.find_entity(name),
            name: |game, entity| game.downcast_ref::<Game>()?.entity_name(entity),
            has: |game, entity| {
                game.downcast_ref::<Game>().is_some_and(|game| game.has_entity(entity))
            },
        }
    }
}
