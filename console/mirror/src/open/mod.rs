//! Makes a crate's private items public, without changing what its own code means.
//!
//! Opening can change a meaning in two ways, and each has its safeguard:
//!
//! - A glob import would bring in more. So each module gets a *view*, a child that re-exports its
//!   names with the visibility that they had, and globs import from the view.
//! - A method would hide a trait's, and a field one behind `Deref`. So these are marked as
//!   deprecated, which makes rustc report each use. One that is used from where it was not visible
//!   is left private in the next attempt.

mod debug;
mod inner;
mod items;
mod macros;
pub mod views;

use std::collections::{BTreeMap, BTreeSet};

use sideline_common::messages::project::USE_MARKER;
use syn::Item;

pub use self::debug::DEBUG_MARKER;
pub use self::inner::{INNER_TYPES, InnerItem, open_inner};
use crate::outline::Outline;
use crate::source::cfg::Cfg;
use crate::source::edits::{Cause, Edit};
use crate::source::tree::{ModulePath, Section, SourceTree};
use crate::source::{last_name, words};

#[derive(Default)]
pub struct Openings {
    pub edits: Vec<Edit>,
    /// The modules in which each marked member was visible, by the key of its change.
    pub marked: BTreeMap<String, Vec<ModulePath>>,
}

/// What is known about a crate's types before any of them is opened.
#[derive(Default)]
struct Impls {
    /// The types that have `Debug`, and those that may have `Deref`.
    debug: BTreeSet<String>,
    deref: BTreeSet<String>,
}

/// Opens the items of one section.
struct Opener<'a> {
    tree: &'a SourceTree,
    section: &'a Section,
    cfg: &'a Cfg,
    impls: &'a Impls,
    outline: &'a mut Outline,
    openings: &'a mut Openings,
    within_macro: Option<Definition>,
}

/// The `macro_rules!` whose rules are being opened.
struct Definition {
    name: String,
    /// The modules that call it, and whether any call has a `pub` in it.
    callers: Vec<ModulePath>,
    is_given_pub: bool,
}

/// Returns the edits that open the crate, and adds its items to the outline.
pub fn open(tree: &SourceTree, cfg: &Cfg, outline: &mut Outline) -> Openings {
    let (mut openings, impls) = (Openings::default(), &Impls::of(tree));
    for section in &tree.sections {
        outline.module_mut(&section.module);
        let (openings, within_macro) = (&mut openings, None);
        let mut opener = Opener { tree, section, cfg, impls, outline, openings, within_macro };
        section.items.iter().for_each(|(item, attributes)| opener.open_item(item, attributes));
    }
    openings
}

/// Returns the key of the change that opens an item or a member of a module.
pub fn key_of(module: &[String], name: &str) -> String {
    module.iter().map(|part| format!("{part}::")).collect::<String>() + name
}

/// Reads the message of a warning about a marked member, and returns its crate and its key.
pub fn marked_in(message: &str) -> Option<(&str, &str)> {
    message.split_once(USE_MARKER)?.1.trim().split_once(' ')
}

impl Impls {
    fn of(tree: &SourceTree) -> Self {
        let mut impls = Self::default();
        for (item, _) in tree.sections.iter().flat_map(|section| &section.items) {
            match item {
                Item::Impl(block) => {
                    let (Some((name, _)), syn::Type::Path(owner)) =
                        (&block.trait_, &*block.self_ty)
                    else {
                        continue;
                    };
                    match &*last_name(name) {
                        "Debug" => impls.debug.insert(last_name(&owner.path)),
                        "Deref" => impls.deref.insert(last_name(&owner.path)),
                        _ => continue,
                    };
                }
                Item::Macro(call) if call.ident.is_none() => {
                    impls.deref.extend(words(call.mac.tokens.clone()));
                }
                _ => {}
            }
        }
        impls
    }
}

impl Opener<'_> {
    fn key(&self, name: &str) -> String {
        match &self.within_macro {
            Some(Definition { name: owner, .. }) => {
                key_of(&self.section.module, &format!("{owner}!::{name}"))
            }
            None => key_of(&self.section.module, name),
        }
    }

    fn edit(&mut self, range: std::ops::Range<usize>, text: impl Into<String>, key: &str) {
        let cause = Cause::Change(key.into());
        self.openings.edits.push(Edit::replace(self.section.file, range, text, &cause));
    }
}
