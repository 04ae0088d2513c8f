//! What lasts from line to line, as far as building a line must know it. The values themselves
//! are in the API's `Variables`.

mod commands;
mod definitions;
mod effects;
mod identity;
mod item;
mod spelling;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use sideline_api::runtime::Variables;
use sideline_api::runtime::output::{self, OutputKind};

pub use self::definitions::Definitions;
pub use self::effects::{Effects, NEVER_SET};
pub use self::item::{Facts, Item, Kind, Mentions, Outline, Static};
pub use self::spelling::{
    OPEN_PREFIX, Spellings, homes_in, is_surely_nameable, probe_for, spell_as_told, spell_plainly,
    through_open_modules, told_type, with_full_paths,
};
use crate::guard::{Guard, NO_LINE};
use crate::key::Key;
use crate::line::Generated;

/// How many variables that are gone can still be explained.
const MOST_GONE: usize = 256;

/// Starts the name of a hidden variable that holds an index of a [`Place`].
pub const KEY_PREFIX: &str = "__sideline_key_";

pub const NAMELESS: &str =
    "its type has no name that a later line could write; collect it, or box it as a `dyn`";

/// It is replaced when it changes, so a build can be told to be up to date by its address.
#[derive(Clone, Default)]
pub struct Memory {
    pub definitions: Arc<Definitions>,
    pub variables: BTreeMap<String, Variable>,
    pub places: BTreeMap<String, Place>,
    /// With the reason.
    pub gone: BTreeMap<String, &'static str>,
}

#[derive(Clone)]
pub struct Variable {
    pub type_id: TypeId,
    pub type_name: &'static str,
    pub is_mut: bool,
    /// Without one, a line can only assign to it.
    pub has_value: bool,
    /// Compiling it again can tell how the type is spelled.
    pub origin: Arc<Generated>,
    /// The last definitions that its type was current in, once it has not been.
    pub former: Option<Arc<Definitions>>,
}

/// How a variable's type stands to the definitions of today.
pub enum Standing<'a> {
    Current,
    /// Only a constant behind it has changed. Nobody meant to replace the type, so the variable
    /// keeps the one that it has, which these definitions declare.
    Former(&'a Definitions),
    Replaced,
}

impl Variable {
    /// `before` are the definitions that the line at hand may be changing.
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

    /// The declared types in its type that are others in those definitions.
    fn outdated_in<'a>(
        &self,
        definitions: &'a Definitions,
    ) -> impl Iterator<Item = &'static str> + use<'a> {
        let is_current = |&(home, name): &(&str, &str)| {
            definitions
                .get(name)
                .is_some_and(|item| definitions.home_of(item, Key::default()) == home)
        };
        homes_in(self.type_name).filter(move |it| !is_current(it)).map(|(_, name)| name)
    }
}

/// A reference into the game that has a name. Each use of the name looks the place up anew.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// One of the game's names, or `self`.
    pub root: String,
    /// The expression is `before`, the root, and `after`.
    pub before: String,
    pub after: String,
    pub is_mut: bool,
    /// The hidden variables that `after` uses.
    pub keys: Vec<String>,
    /// What was written after the `=`.
    pub typed: String,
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

    /// Whether it is a variable or a place.
    pub fn binds(&self, name: &str) -> bool {
        self.variables.contains_key(name) || self.places.contains_key(name)
    }

    fn lose(
        memory: &mut Arc<Self>,
        name: &str,
        reason: Option<&'static str>,
        values: &mut Variables,
        guard: &Guard,
    ) {
        guarded(guard, name, || values.remove(name));
        if memory.binds(name) || memory.gone.get(name).copied() != reason {
            let memory = Arc::make_mut(memory);
            memory.variables.remove(name);
            memory.places.remove(name);
            memory.explain(name, reason);
        }
    }

    fn explain(&mut self, name: &str, reason: Option<&'static str>) {
        self.gone.remove(name);
        if self.gone.len() == MOST_GONE {
            self.gone.pop_first();
        }
        self.gone.extend(reason.map(|reason| (name.to_owned(), reason)));
    }
}

pub fn is_key(name: &str) -> bool {
    name.starts_with(KEY_PREFIX)
}

/// The warning in the reply of the line that declares it.
pub fn cannot_last(name: &str, reason: &str) -> String {
    format!("`{name}` ends with this line: {reason}")
}

fn guarded(guard: &Guard, name: &str, drop_it: impl FnOnce()) {
    if let Err(mishap) = guard.run(NO_LINE, drop_it) {
        output::write_row(
            OutputKind::Error,
            format_args!("the `Drop` of `{name}` {}", mishap.report()),
        );
    }
}
