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
