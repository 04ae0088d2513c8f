//! Describes one item that persists from line to line.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::codegen::Generated;
use crate::system::key::Key;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    /// A type, a trait or a module, which can have impls.
    Type,
    /// A function, a constant or a static.
    #[default]
    Value,
    Impl,
    Macro,
    Import,
    /// `use a::*` or `use A as _`, which cannot be looked up by a name.
    Glob,
}

/// The words of a text, which may or may not be the names of items.
#[derive(Clone, Default)]
pub struct Mentions {
    pub names: BTreeSet<String>,
    /// The words before a colon, such as a field's name.
    pub labels: BTreeSet<String>,
    /// The words after a dot.
    pub methods: BTreeSet<String>,
    /// The words after `::`.
    pub members: BTreeSet<String>,
}

/// A summary of an item that leaves out the bodies of its ordinary functions, since no layout can
/// depend on those.
#[derive(Clone, Default)]
pub struct Outline {
    pub mentions: Mentions,
    pub digest: Key,
    /// The constants and `const fn`s that the item declares.
    pub constants: BTreeSet<String>,
    /// Whether the item has a trait method that is in a vtable only where its `where` clause holds.
    pub has_conditional_methods: bool,
}

/// A `static` or a thread-local anywhere in an item.
#[derive(Clone)]
pub struct Static {
    pub name: String,
    /// Whether it is `mut` or a thread-local, in which case rustc need not be asked whether it can
    /// change.
    pub is_mutable: bool,
}

/// The facts about an item that only compiling it can reveal.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// The files that the item reads at compile time.
    pub files: BTreeSet<PathBuf>,
    /// The indices of the item's statics that have interior mutability.
    pub stateful: BTreeSet<usize>,
    /// Whether a function in the item has an impl for a type from outside that function.
    pub has_inner_impls: bool,
    /// Whether the statements of the item's layouts fail to compile, as when an attribute rewrites
    /// a type.
    pub cannot_state_layouts: bool,
}

#[derive(Clone, Default)]
pub struct Item {
    pub kind: Kind,
    /// Identifies the item: a later item with the same key replaces it. For most items this is the
    /// name, and for a macro it is the name with a `!`.
    pub key: String,
    /// The names that an `extern` block or a foreign macro declares besides the key.
    pub other_names: Vec<String>,
    /// The item's first words, for lists and messages.
    pub title: String,
    /// The item's source as rustc gets it, with the console's edits.
    pub text: String,
    /// Maps `text` back to the line that the item was typed in.
    pub source: Arc<Generated>,
    /// The item's position in that line.
    pub range: Range<usize>,
    pub mentions: Mentions,
    pub outline: Outline,
    /// The members that a trait or an inherent impl declares, each with its range in `text`.
    pub members: Vec<(String, Range<usize>)>,
    /// For an inherent impl, the type that it is for.
    pub owner: Option<String>,
    /// The words that name what the item's impls are for.
    pub subjects: BTreeSet<String>,
    /// Whether it is an alias or a module, whose name can stand for a type that is declared
    /// elsewhere.
    pub is_indirect: bool,
    /// Whether it has an impl with associated types, which the layouts of other types may depend
    /// on.
    pub is_shaping: bool,
    /// Whether it calls a macro or names a file, so that rustc may see more than its text.
    pub is_opaque: bool,
    pub statics: Vec<Static>,
    /// How many layout statements `text` contains.
    pub layouts: usize,
    /// Distinguishes this declaration from every other, even from one with the same text.
    pub declaration: Key,
    pub facts: Facts,
    /// The glob imports as they were when the item was defined, so that a later glob cannot change
    /// its types.
    pub globs: Vec<Arc<Item>>,
}

impl Item {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.key].into_iter().chain(&self.other_names)
    }

    /// Returns the item's text without the console's edits.
    pub fn as_typed(&self) -> &str {
        &self.source.typed[self.range.clone()]
    }

    pub fn is_stateful(&self, number: usize) -> bool {
        self.statics[number].is_mutable || self.facts.stateful.contains(&number)
    }

    pub fn can_shape_others(&self) -> bool {
        self.is_shaping || self.facts.has_inner_impls
    }
}

impl Facts {
    pub fn merge(&mut self, more: &Self) {
        self.files.extend(more.files.iter().cloned());
        self.stateful.extend(&more.stateful);
        self.has_inner_impls |= more.has_inner_impls;
        self.cannot_state_layouts |= more.cannot_state_layouts;
    }
}
