//! The variables that persist from line to line. The runtime holds their values and decides what
//! is in scope. It tells the compiler after each change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The prefix of the hidden variables that hold the indices of a [`Place`].
pub const KEY_PREFIX: &str = "__sideline_key_";

pub const NEVER_SET: &str = "its own line moved it, or gave it no value";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scope {
    pub variables: BTreeMap<String, Variable>,
    pub places: BTreeMap<String, Place>,
    /// The names that can no longer be read, each with the reason.
    pub gone: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// Stands in for the type's `TypeId`, which means nothing in another process.
    pub type_number: usize,
    pub type_name: String,
    pub is_mut: bool,
    /// Whether it holds a value. If not, a line can only assign to it.
    pub has_value: bool,
}

/// A named reference into the game's state. Each use of the name evaluates the place expression
/// again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// One of the game's exposed names, or `self`.
    pub root: String,
    /// The place expression is `before`, `root` and `after`, concatenated.
    pub before: String,
    pub after: String,
    pub is_mut: bool,
    /// The hidden variables that `after` uses.
    pub keys: Vec<String>,
    /// The text that the user wrote after the `=`.
    pub typed: String,
}

/// The changes that running a line makes to the scope.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Effects {
    /// Whether the line declares or replaces items. Only the compiler knows which ones.
    pub changes_items: bool,
    /// The line's variables that are to persist, and whether each is `mut`.
    pub kept: BTreeMap<String, bool>,
    /// The names that the line gives to places in the game.
    pub places: BTreeMap<String, Place>,
    /// The line's variables that cannot persist, each with the reason.
    pub lost: BTreeMap<String, String>,
    /// The earlier variables that the line uses.
    pub taken: Vec<String>,
    /// The earlier variables that the line shadows with items.
    pub hidden: Vec<String>,
}

impl Effects {
    /// Returns the names that the line binds, without the hidden ones.
    pub fn bindings(&self) -> impl Iterator<Item = &String> {
        let all = self.kept.keys().chain(self.places.keys()).chain(self.lost.keys());
        all.filter(|name| !is_key(name))
    }
}

pub fn is_key(name: &str) -> bool {
    name.starts_with(KEY_PREFIX)
}

/// Returns the warning about a variable that cannot persist, for the reply to the line that
/// declares it.
pub fn cannot_last(name: &str, reason: &str) -> String {
    format!("`{name}` ends with this line: {reason}")
}
