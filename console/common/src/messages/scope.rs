//! The variables that persist from line to line. The runtime holds their values and decides what
//! is in scope. It tells the compiler after each change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Starts the name of a hidden variable that holds an index of a [`Place`].
pub const KEY_PREFIX: &str = "__sideline_key_";

pub const NEVER_SET: &str = "its own line moved it, or gave it no value";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scope {
    pub variables: BTreeMap<String, Variable>,
    pub places: BTreeMap<String, Place>,
    /// The names that cannot be read any more, each with the reason.
    pub gone: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// Stands for its `TypeId`, which means nothing in another process.
    pub type_number: usize,
    pub type_name: String,
    pub is_mut: bool,
    /// Without one, a line can only assign to it.
    pub has_value: bool,
}

/// A reference into the game that has a name. Each use of the name looks the place up anew.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

/// What running a line does to the scope.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Effects {
    /// It declares or replaces items. Only the compiler knows which.
    pub changes_items: bool,
    /// The variables that it declares to persist, and whether each is `mut`.
    pub kept: BTreeMap<String, bool>,
    /// Its names for places in the game.
    pub places: BTreeMap<String, Place>,
    /// Its variables that cannot persist, and why.
    pub lost: BTreeMap<String, String>,
    /// The earlier variables that it uses.
    pub taken: Vec<String>,
    /// The earlier variables whose names it gives to items.
    pub hidden: Vec<String>,
}

impl Effects {
    /// The names that it binds.
    pub fn bindings(&self) -> impl Iterator<Item = &String> {
        let all = self.kept.keys().chain(self.places.keys()).chain(self.lost.keys());
        all.filter(|name| !is_key(name))
    }
}

pub fn is_key(name: &str) -> bool {
    name.starts_with(KEY_PREFIX)
}

/// The warning in the reply of the line that declares it.
pub fn cannot_last(name: &str, reason: &str) -> String {
    format!("`{name}` ends with this line: {reason}")
}
