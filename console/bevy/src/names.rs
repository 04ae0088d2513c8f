//! Entities by their `Name`.

use std::any::type_name;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use sideline::EntityId;
use sideline::integration::{Lookup, nearest, short_type_name};

/// Finds entities by their [`Name`]. If several entities have the same name, any one may be chosen.
pub trait ByName {
    /// Returns all names, sorted and without duplicates.
    fn names(&self) -> Vec<String>;

    /// Returns the entity with this name, if there is one.
    fn find(&self, name: &str) -> Option<Entity>;

    /// Returns the entity with this name.
    ///
    /// # Panics
    /// If no entity has this name.
    fn named(&self, name: &str) -> Entity;

    /// Returns the component `T` of the entity with this name.
    ///
    /// # Panics
    /// If there is no such entity, or it has no `T`.
    fn component<T: Component<Mutability = Mutable>>(&mut self, name: &str) -> Mut<'_, T>;
}

impl ByName for World {
    fn names(&self) -> Vec<String> {
        all(self)
    }

    fn find(&self, name: &str) -> Option<Entity> {
        let mut named = self.try_query::<(Entity, &Name)>()?;
        named.iter(self).find(|(_, other)| other.as_str() == name).map(|(entity, _)| entity)
    }

    #[track_caller]
    fn named(&self, name: &str) -> Entity {
        if let Some(entity) = self.find(name) {
            return entity;
        }
        match nearest(name, all(self).iter().map(String::as_str)) {
            Some(near) => panic!("no entity is named {name:?}; did you mean {near:?}?"),
            None => panic!("no entity is named {name:?}; `world.names()` lists the names"),
        }
    }

    #[track_caller]
    fn component<T: Component<Mutability = Mutable>>(&mut self, name: &str) -> Mut<'_, T> {
        let entity = self.named(name);
        let Some(component) = self.get_mut(entity) else { lacks(name, type_name::<T>()) };
        component
    }
}

#[track_caller]
fn lacks(name: &str, component: &str) -> ! {
    panic!("{name:?} has no `{}`", short_type_name(component))
}

pub fn all(world: &World) -> Vec<String> {
    let Some(mut named) = world.try_query::<&Name>() else { return Vec::new() };
    let mut names: Vec<_> = named.iter(world).map(|name| name.as_str().to_owned()).collect();
    names.sort();
    names.dedup();
    names
}

/// An [`EntityId`] holds an entity's bits.
pub const LOOKUP: Lookup = Lookup {
    find: |world, name| Some(EntityId(world.downcast_ref::<World>()?.find(name)?.to_bits())),
    name: |world, id| {
        let entity = entity_of(world.downcast_ref()?, id)?;
        Some(entity.get::<Name>().map_or_else(|| entity.id().to_string(), Name::to_string))
    },
    has: |world, id| world.downcast_ref().and_then(|world| entity_of(world, id)).is_some(),
};

fn entity_of(world: &World, id: EntityId) -> Option<EntityRef<'_>> {
    world.get_entity(Entity::try_from_bits(id.0)?).ok()
}
