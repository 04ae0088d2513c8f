//! One item that lasts from line to line.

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
    /// `use a::*` or `use A as _`, which no name leads to.
    Glob,
}

/// The words of a text, which may or may not be the names of items.
#[derive(Clone, Default)]
pub struct Mentions {
    pub names: BTreeSet<String>,
    /// Those before a colon, as a field's name is.
    pub labels: BTreeSet<String>,
    /// Those after a dot.
    pub methods: BTreeSet<String>,
    /// Those after two colons.
    pub members: BTreeSet<String>,
}

/// An item without the bodies of its ordinary functions, which no layout can depend on.
#[derive(Clone, Default)]
pub struct Outline {
    pub mentions: Mentions,
    pub digest: Key,
    /// The constants and `const fn`s that it declares.
    pub constants: BTreeSet<String>,
    /// It has a trait method that is in a vtable only where its `where` clause holds.
    pub has_conditional_methods: bool,
}

/// A `static` or a thread-local anywhere in an item.
#[derive(Clone)]
pub struct Static {
    pub name: String,
    /// It is `mut` or a thread-local, so rustc need not be asked whether it can change.
    pub is_mutable: bool,
}

/// What only compiling an item can tell about it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// The files that it reads at compile time.
    pub files: BTreeSet<PathBuf>,
    /// The numbers of its statics that have interior mutability.
    pub stateful: BTreeSet<usize>,
    /// A function in it has an impl for a type from outside that function.
    pub has_inner_impls: bool,
    /// The statements of its layouts do not compile, as when an attribute rewrites a type.
    pub cannot_state_layouts: bool,
}

#[derive(Clone, Default)]
pub struct Item {
    pub kind: Kind,
    /// A later item with the same key replaces it. For most it is the name; a macro's has a `!`.
    pub key: String,
    /// The names that an `extern` block or a foreign macro declares besides the key.
    pub other_names: Vec<String>,
    /// Its first words, for lists and messages.
    pub title: String,
    /// As rustc gets it.
    pub text: String,
    /// The way back from the text to the line that it was typed in.
    pub source: Arc<Generated>,
    /// Where it is in that line.
    pub range: Range<usize>,
    pub mentions: Mentions,
    pub outline: Outline,
    /// What a trait or an inherent impl declares, and where in the text.
    pub members: Vec<(String, Range<usize>)>,
    /// The type of an inherent impl.
    pub owner: Option<String>,
    /// The words that name what its impls are for.
    pub subjects: BTreeSet<String>,
    /// It is an alias or a module, so its name can stand for a type that is declared elsewhere.
    pub is_indirect: bool,
    /// It has an impl with associated types, which the layouts of other types may depend on.
    pub is_shaping: bool,
    /// It calls a macro or names a file, so rustc may see more than its text.
    pub is_opaque: bool,
    pub statics: Vec<Static>,
    /// How many statements of layouts its text has.
    pub layouts: usize,
    /// Tells this declaration from every other, also from one with the same text.
    pub declaration: Key,
    pub facts: Facts,
    /// As they were when it was defined, so that a later one cannot change its types.
    pub globs: Vec<Arc<Item>>,
}

impl Item {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.key].into_iter().chain(&self.other_names)
    }

    /// Its text without the console's edits.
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
