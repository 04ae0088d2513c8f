use std::any::Any;

use sideline_api::{Entities, EntityId};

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
    pub(crate) fn of<Game: Entities + 'static>() -> Self {
        Self {
            find: |game, name| game.downcast_ref::<Game>()?.find_entity(name),
            name: |game, entity| game.downcast_ref::<Game>()?.entity_name(entity),
            has: |game, entity| {
                game.downcast_ref::<Game>().is_some_and(|game| game.has_entity(entity))
            },
        }
    }
}
