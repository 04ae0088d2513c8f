//! Knows what a Bevy world has. A line lists that, and other lines lead to each value.

use std::collections::{BTreeMap, HashMap};

use sideline_api::runtime::short_type_name;

use crate::live::reflect::Place;
use crate::live::run::reflection::Reflection;

/// The line that lists the types, the resources and the entities, each in a row.
const OUTLINE: &str = include_str!("bevy_outline.txt");

/// The ways to ask for a type's name. A game may have been built without reflection.
const REGISTRIES: [&str; 2] = [
    "let types = world.get_resource::<::bevy::ecs::reflect::AppTypeRegistry>().map(|it| it.read()); \
     let registered = |id| Some(types.as_ref()?.get(id)?.type_info().type_path().to_owned());",
    "let registered = |_| None;",
];

/// The component of the entities in which newer versions of Bevy keep their resources.
const RESOURCE_MARKER: &str = "IsResource";

#[derive(Default)]
pub struct Outline {
    /// Only the types whose names are known are here.
    pub types: HashMap<u64, Component>,
    pub resources: Vec<u64>,
    archetypes: Vec<Vec<u64>>,
    pub entities: HashMap<u64, Entity>,
    /// The children of each entity. Those without a parent are under 0.
    pub children: BTreeMap<u64, Vec<u64>>,
}

pub struct Component {
    path: String,
    pub name: String,
    is_mutable: bool,
    /// Whether it is not one of Bevy's.
    pub is_own: bool,
    /// Whether it has no data, so that nothing has to be compiled to show it.
    pub is_marker: bool,
}

pub struct Entity {
    pub label: String,
    archetype: usize,
}

/// Returns the lines to try for the outline. `own` has the game's types, whose names Bevy may not know.
pub fn outline_lines(own: &[String], reflection: &Reflection) -> [String; 2] {
    let listed = own.iter().filter_map(|path| {
        Some(format!("(::std::any::TypeId::of::<{}>(), {path:?}), ", reflection.spell(path)?))
    });
    let line = OUTLINE.replace("{{own}}", &String::from_iter(listed));
    REGISTRIES.map(|registry| line.replace("{{registry}}", registry))
}

impl Outline {
    pub fn read(text: &str) -> Self {
        let (mut this, mut orphans) = (Self::default(), Vec::new());
        // An entity without a name is called after the rarest of its own components.
        let mut uses = HashMap::<u64, usize>::new();
        let in_archetypes = text
            .lines()
            .filter_map(|row| row.strip_prefix("archetype\t"))
            .flat_map(|it| it.split('\t'));
        in_archetypes.flat_map(str::parse).for_each(|id| *uses.entry(id).or_default() += 1);
        for row in text.lines() {
            let words = Vec::from_iter(row.split('\t'));
            let number = |at: usize| words.get(at).and_then(|it| it.parse().ok()).unwrap_or(0);
            match words[..] {
                ["type", _, is_mutable, size, path]
                    if path.contains("::") && !path.starts_with('<') =>
                {
                    let (name, is_own) = (short_type_name(path), !path.starts_with("bevy_"));
                    this.types.insert(
                        number(1),
                        Component {
                            path: path.into(),
                            name,
                            is_mutable: is_mutable == "true",
                            is_own,
                            is_marker: size == "0",
                        },
                    );
                }
                ["resource", _] => this.resources.push(number(1)),
                ["archetype", ..] => {
                    this.archetypes.push(this.sorted((1..words.len()).map(number).collect()))
                }
                ["entity", _, _, id, name] => {
                    let archetype = this.archetypes.len().saturating_sub(1);
                    let components = this.archetypes.last().map_or(&[][..], Vec::as_slice);
                    let first = components
                        .iter()
                        .min_by_key(|id| (!this.types[id].is_own, uses.get(id)))
                        .map(|id| &this.types[id]);
                    if components.iter().all(|id| {
                        this.types[id].name != RESOURCE_MARKER && !this.resources.contains(id)
                    }) {
                        let title = Some(name)
                            .filter(|it| !it.is_empty())
                            .or(first.map(|it| &*it.name))
                            .unwrap_or("Entity");
                        let is_of_game = !name.is_empty() || first.is_some_and(|it| it.is_own);
                        this.entities.insert(
                            number(1),
                            Entity { label: format!("{title} {id}"), archetype },
                        );
                        orphans.push((
                            number(2),
                            !is_of_game,
                            id.split('v').next().and_then(|it| it.parse::<u64>().ok()),
                            number(1),
                        ));
                    }
                }
                _ => {}
            }
        }
        orphans.sort_unstable();
        orphans
            .into_iter()
            .for_each(|(parent, .., entity)| this.children.entry(parent).or_default().push(entity));
        this.resources = this.sorted(this.resources.clone());
        this
    }

    /// Leaves out the types without names, and puts the game's own first.
    fn sorted(&self, mut ids: Vec<u64>) -> Vec<u64> {
        ids.retain(|id| self.types.contains_key(id));
        ids.sort_by_key(|id| (!self.types[id].is_own, &self.types[id].name));
        ids
    }

    pub fn components_of(&self, entity: u64) -> &[u64] {
        self.entities
            .get(&entity)
            .and_then(|it| self.archetypes.get(it.archetype))
            .map_or(&[], Vec::as_slice)
    }

    /// Returns the place of an entity's component or of a resource, and a place of the same type that is
    /// the same for all entities. Returns `None` until a line can name the type.
    pub fn place(
        &self,
        entity: Option<u64>,
        id: u64,
        reflection: &Reflection,
    ) -> Option<(Place, String)> {
        let Component { path, name, is_mutable, .. } = self.types.get(&id)?;
        let is_in_path = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
        let pieces = Vec::from_iter(path.split_inclusive(|c| !is_in_path(c)).map(|piece| {
            let (path, rest) =
                piece.split_at(piece.find(|c| !is_in_path(c)).unwrap_or(piece.len()));
            Some(if path.contains("::") { reflection.spell(path)? + rest } else { piece.into() })
        }));
        let kind: String = pieces.into_iter().collect::<Option<_>>()?;
        let access = |ending: &str, entity: Option<u64>| match entity {
            Some(bits) => {
                format!("*world.get{ending}::<{kind}>(Entity::from_bits({bits})).unwrap()")
            }
            None => format!("*world.resource{ending}::<{kind}>()"),
        };
        let write = is_mutable.then(|| access("_mut", entity));
        Some((
            Place::new(name, &access("", entity), write.as_deref()),
            access("", entity.map(|_| 1)),
        ))
    }
}
