use std::any::Any;

use serde::{Deserialize, Serialize};

/// Identifies one of the game's entities by a number that the game chooses. Scripts can be attached
/// to an entity, and events can be published on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(pub u64);

/// Lets the console find a game's entities by name, and notice when one is gone.
///
/// ```
/// use sideline_api::{Entities, EntityId};
///
/// struct Game {
///     names: Vec<String>,
/// }
///
/// impl Entities for Game {
///     fn find_entity(&self, name: &str) -> Option<EntityId> {
///         let index = self.names.iter().position(|known| known == name)?;
///         Some(EntityId(index as u64))
///     }
///
///     fn entity_name(&self, entity: EntityId) -> Option<String> {
///         self.names.get(entity.0 as usize).cloned()
///     }
/// }
///
/// let game = Game { names: vec!["guard".into()] };
/// assert_eq!(game.find_entity("guard"), Some(EntityId(0)));
/// assert!(!game.has_entity(EntityId(1)));
/// ```
pub trait Entities {
    /// Returns the entity with that name, as it is typed in `:attach`.
    fn find_entity(&self, name: &str) -> Option<EntityId>;

    /// Returns the name that reports use for the entity, or `None` once it is gone.
    fn entity_name(&self, entity: EntityId) -> Option<String>;

    /// Returns whether the entity exists. It is called in every frame for each attached script.
    fn has_entity(&self, entity: EntityId) -> bool {
        self.entity_name(entity).is_some()
    }
}

/// The methods of [`Entities`] as plain functions, for a state that cannot implement that trait.
/// Each is given the game's state.
#[derive(Clone, Copy, Debug)]
pub struct Lookup {
    /// Finds an entity by its name.
    pub find: fn(&dyn Any, &str) -> Option<EntityId>,
    /// Returns an entity's name, or `None` if it does not exist.
    pub name: fn(&dyn Any, EntityId) -> Option<String>,
    /// Returns whether an entity exists. It is called in every frame for each attached script.
    pub has: fn(&dyn Any, EntityId) -> bool,
}

/// By default an entity's name is its number, and every entity exists.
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
    /// Creates the lookup for a game that implements [`Entities`].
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
