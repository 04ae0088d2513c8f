//! Remembers what earlier lines have declared. The items are stored here. The variables are a copy
//! of the runtime's scope, which holds their values.

mod commands;
mod definitions;
mod effects;
mod identity;
mod item;
mod spelling;

use std::collections::BTreeMap;
use std::sync::Arc;

use sideline_common::messages::scope::Scope;
pub use sideline_common::messages::scope::{KEY_PREFIX, NEVER_SET, Place, cannot_last, is_key};

pub use self::definitions::Definitions;
pub use self::effects::Effects;
pub use self::item::{Facts, Item, Kind, Mentions, Outline, Static};
pub use self::spelling::{
    OPEN_PREFIX, Spellings, homes_in, is_declared_at_prompt, is_surely_nameable, map_paths,
    probe_for, spell_as_told, spell_plainly, through_open_modules, told_type, with_bounds_enclosed,
    with_full_paths,
};
use crate::codegen::Generated;
use crate::system::key::Key;

pub const NAMELESS: &str =
    "its type has no name that a later line could write; collect it, or box it as a `dyn`";

/// Everything that earlier lines have declared. It is replaced whenever it changes, so comparing
/// addresses tells whether a build is up to date.
#[derive(Clone, Default)]
pub struct Memory {
    pub definitions: Arc<Definitions>,
    pub variables: BTreeMap<String, Variable>,
    pub places: BTreeMap<String, Place>,
    /// The names that can no longer be read, each with the reason.
    pub gone: BTreeMap<String, String>,
}

#[derive(Clone)]
pub struct Variable {
    pub type_number: usize,
    pub type_name: String,
    pub is_mut: bool,
    /// Whether the variable has a value. Without one, a line can only assign to it.
    pub has_value: bool,
    /// The line that declared the variable. Compiling it again can reveal how to write the
    /// variable's type.
    pub origin: Arc<Generated>,
    /// Once the variable's type is outdated, the last definitions in which it was current.
    pub former: Option<Arc<Definitions>>,
}

/// How a variable's type relates to the current definitions.
pub enum Standing<'a> {
    Current,
    /// Only a constant that the type depends on has changed. The user did not mean to replace the
    /// type, so the variable keeps its old one, which these definitions declare.
    Former(&'a Definitions),
    Replaced,
}

impl Variable {
    /// Compares the variable's type with the definitions `now`. `before` are the definitions that
    /// the current line may be changing.
    pub fn standing<'a>(&'a self, before: &'a Definitions, now: &Definitions) -> Standing<'a> {
        let mut outdated = self.outdated_in(now).peekable();
        if outdated.peek().is_none() {
            return Standing::Current;
        }
        let is_current = self.outdated_in(before).next().is_none();
        match if is_current { Some(before) } else { self.former.as_deref() } {
            Some(former) if outdated.all(|name| former.differs_only_in_values(name, now)) => {
                Standing::Former(former)
            }
            _ => Standing::Replaced,
        }
    }

    /// Returns the declared types within the variable's type that have another identity in
    /// `definitions`.
    fn outdated_in<'a>(&'a self, definitions: &'a Definitions) -> impl Iterator<Item = &'a str> {
        let is_current = |&(home, name): &(&str, &str)| {
            definitions
                .get(name)
                .is_some_and(|item| definitions.home_of(item, Key::default()) == home)
        };
        homes_in(&self.type_name).filter(move |it| !is_current(it)).map(|(_, name)| name)
    }
}

impl Memory {
    /// The variables that a line can read.
    pub fn readable(&self) -> impl Iterator<Item = (&String, &Variable)> {
        self.variables.iter().filter(|(name, variable)| {
            let standing = variable.standing(&self.definitions, &self.definitions);
            variable.has_value && !is_key(name) && !matches!(standing, Standing::Replaced)
        })
    }

    fn set_definitions(&mut self, definitions: Arc<Definitions>) {
        let before = std::mem::replace(&mut self.definitions, definitions);
        for variable in self.variables.values_mut() {
            let is_current = |definitions| variable.outdated_in(definitions).next().is_none();
            if !is_current(&self.definitions) && is_current(&before) {
                variable.former = Some(before.clone());
            }
        }
    }

    /// Whether `name` is a variable or a named place.
    pub fn binds(&self, name: &str) -> bool {
        self.variables.contains_key(name) || self.places.contains_key(name)
    }

    /// Catches up with the runtime, whose scope has changed because the line `cause` has run.
    pub fn follow(&mut self, scope: Scope, cause: Option<&Arc<Generated>>) {
        if let Some(definitions) = cause.and_then(|line| line.effects.definitions.clone()) {
            self.set_definitions(definitions);
        }
        let mut before = std::mem::take(&mut self.variables);
        for (name, now) in scope.variables {
            let (origin, former) = match before.remove(&name) {
                Some(old) if old.type_number == now.type_number => (old.origin, old.former),
                _ => (cause.cloned().unwrap_or_default(), None),
            };
            let (type_number, is_mut, has_value) = (now.type_number, now.is_mut, now.has_value);
            let variable = Variable {
                type_number,
                type_name: now.type_name,
                is_mut,
                has_value,
                origin,
                former,
            };
            self.variables.insert(name, variable);
        }
        let types = self.variables.values().map(|variable| &*variable.type_name);
        let texts = types.chain(cause.map(|line| &*line.typed));
        let found: Vec<_> =
            texts.flat_map(|text| self.definitions.new_object_arguments(text)).collect();
        if !found.is_empty() {
            Arc::make_mut(&mut self.definitions).object_arguments.extend(found);
        }
        (self.places, self.gone) = (scope.places, scope.gone);
    }
}
