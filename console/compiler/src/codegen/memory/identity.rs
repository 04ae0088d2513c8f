//! Decides whether a declared type or static is still the same one after a redefinition.
//!
//! Each library compiles its own copy of the items that its line reaches. Two copies of a type have
//! the same `TypeId` if their modules have the same name, and two copies of a static are one
//! variable if they have the same symbol. Both names are hashes, and are chosen here.
//! `crate::build::claims` checks the result.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Definitions, Item, Kind};
use crate::codegen::RESERVED_PREFIX;
use crate::system::key::Key;

/// The traits of std that are commonly objects with arguments. Their vtables have no empty slots.
const FULL_VTABLES: [&str; 6] =
    ["AsRef", "Deref", "DoubleEndedIterator", "ExactSizeIterator", "Future", "Iterator"];

/// Selects which of the items that an item refers to are part of its identity.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// The items that its layout can depend on.
    Layout,
    /// The items that the types in its function bodies, such as a closure's, can depend on. That
    /// leaves out the bodies of the functions that it calls.
    Signatures,
    /// All the items that its code can reach.
    Code,
}

/// The symbol of a static.
pub struct Symbol {
    pub name: String,
    /// The key to pass to [`Definitions::renew`] to give the static a new symbol.
    pub renewal: String,
}

impl Definitions {
    /// The name of the module that holds the item.
    pub fn home_of(&self, item: &Item, salt: Key) -> String {
        let depth = if item.kind == Kind::Type { Depth::Layout } else { Depth::Signatures };
        format!("{RESERVED_PREFIX}_{}", self.identity(item, depth).with(salt.to_bytes()))
    }

    /// Returns the symbol of one of the item's statics. A static that can change keeps its symbol
    /// until it is declared again. Any other has no state to lose, so its symbol changes with the
    /// functions and constants that it is made from.
    pub fn symbol_of(&self, item: &Item, number: usize, salt: Key) -> Symbol {
        let renewal = format!("static {number} of {}", item.declaration);
        let identity = match item.is_stateful(number) {
            true => item.declaration,
            false => self.identity(item, Depth::Code).with(salt.to_bytes()),
        };
        let identity = identity.with(self.generation(&renewal));
        Symbol { name: format!("{RESERVED_PREFIX}_{identity}_static_{number}"), renewal }
    }

    /// Updates the attachments and identities, and must be called after any change.
    ///
    /// A type such as `Peekable<A>` holds an associated type of `A`. So `A` becomes a new type when
    /// one of its existing impls with associated types changes or is removed.
    pub fn settle(&mut self, before: &Self) {
        self.attachments = BTreeMap::new();
        for item in self.items.values() {
            for subject in self.subjects_of(item) {
                self.attachments.entry(subject).or_default().push(item.key.clone());
            }
        }
        for name in self.object_arguments.clone() {
            let is_new = |key: &String| {
                before.get(key).is_none() && self.get(key).is_some_and(|it| it.owner.is_none())
            };
            if self.attachments.get(&name).is_some_and(|impls| impls.iter().any(is_new)) {
                self.object_arguments.remove(&name);
                self.renew(&name);
            }
        }
        let mut unchanged: Vec<_> = before.iter().filter(|item| item.can_shape_others()).collect();
        // Each renewal can change the associated types of further impls.
        while let Some(at) = unchanged.iter().position(|old| {
            let now = self.get(&old.key).map(|new| self.identity(new, Depth::Layout));
            now != Some(before.identity(old, Depth::Layout))
        }) {
            before.subjects_of(unchanged.swap_remove(at)).iter().for_each(|key| self.renew(key));
        }
    }

    /// Returns the declared types that `text`, a line or a type's name, gives as arguments to a trait
    /// object from another crate, and that have not been seen there before.
    pub(super) fn new_object_arguments(&self, text: &str) -> Vec<String> {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut found = Vec::new();
        for object in text.split("dyn ").skip(1) {
            let Some((path, arguments)) = object.split_once('<') else { continue };
            let name = path.rsplit("::").next().unwrap_or_default().trim();
            if !name.chars().all(is_in_word)
                || FULL_VTABLES.contains(&name)
                || self.get(name).is_some_and(|it| it.kind == Kind::Type)
            {
                continue;
            }
            let mut depth = 1;
            let end = arguments.find(|c| {
                depth += i32::from(c == '<') - i32::from(c == '>');
                depth == 0
            });
            let words = arguments[..end.unwrap_or(0)].split(|c| !is_in_word(c));
            let types = words.filter_map(|word| self.get(word)).filter(|it| it.kind == Kind::Type);
            found.extend(types.map(|it| it.key.clone()));
        }
        found.retain(|key| !self.object_arguments.contains(key));
        found
    }

    /// The keys of the types that the item's impls may be for, through aliases and imports too.
    fn subjects_of(&self, item: &Item) -> BTreeSet<String> {
        let words = if item.facts.has_inner_impls { &item.mentions.names } else { &item.subjects };
        let may_declare_one = |module: &&Arc<Item>| {
            let is_undeclared =
                |word: &&String| word.starts_with(char::is_uppercase) && self.get(word).is_none();
            let mut wanted = words.iter().filter(is_undeclared);
            module.is_indirect
                && wanted.any(|word| module.is_opaque || module.mentions.names.contains(word))
        };
        let globbed = item.globs.iter().flat_map(|glob| self.of_names(&glob.mentions.names));
        let mut unseen: Vec<_> =
            self.of_names(words).chain(globbed.filter(may_declare_one)).collect();
        // The `as` is that of a projection such as `<A as Trait>::Output`, which can be any type.
        let mut has_projection = item.kind == Kind::Impl && item.subjects.contains("as");
        let mut seen = BTreeMap::new();
        while let Some(next) = unseen.pop() {
            if seen.insert(&next.key, next).is_none()
                && (next.is_indirect || matches!(next.kind, Kind::Import | Kind::Macro))
            {
                let names = &next.outline.mentions.names;
                has_projection |= next.title.starts_with("type ") && names.contains("as");
                unseen.extend(self.of_names(names));
            }
        }
        let subjects =
            if has_projection { self.iter().collect() } else { Vec::from_iter(seen.into_values()) };
        let types = subjects.into_iter().filter(|it| it.kind == Kind::Type && it.key != item.key);
        types.map(|subject| subject.key.clone()).collect()
    }

    /// Whether the type of that name differs in `now` only because values such as constants or
    /// statics have changed.
    pub fn differs_only_in_values(&self, name: &str, now: &Self) -> bool {
        let Some(item) = self.get(name) else { return false };
        let has_changed = |old: &&Item| now.get(&old.key).is_none_or(|new| new.text != old.text);
        let changed: Vec<_> =
            self.closure(item, Depth::Layout).into_values().filter(has_changed).collect();
        !changed.is_empty() && changed.iter().all(|item| item.kind == Kind::Value)
    }

    /// The item and all that it depends on, by key.
    fn closure<'a>(&'a self, item: &'a Item, depth: Depth) -> BTreeMap<&'a String, &'a Item> {
        let (mut all, mut unseen) = (BTreeMap::from([(&item.key, item)]), vec![item]);
        while let Some(next) = unseen.pop() {
            let related = match depth {
                Depth::Layout => self.shaping(next),
                _ => {
                    let is_whole = depth == Depth::Code
                        || std::ptr::eq(next, item)
                        || next.facts.has_inner_impls;
                    let mentions = if is_whole { &next.mentions } else { &next.outline.mentions };
                    self.named_by(mentions).chain(self.attached_to(next)).collect()
                }
            };
            for other in related.into_iter().chain(&next.globs) {
                if all.insert(&other.key, other).is_none() {
                    unseen.push(other);
                }
            }
        }
        all
    }

    fn identity(&self, root: &Item, depth: Depth) -> Key {
        let all = self.closure(root, depth).into_iter();
        all.fold(Key::default().with(&root.key), |mut identity, (key, item)| {
            if item.outline.has_conditional_methods {
                identity = identity.with(self.trait_impls().to_bytes());
            }
            let has_bodies =
                matches!(item.kind, Kind::Impl | Kind::Value) && !item.facts.has_inner_impls;
            let is_whole = depth == Depth::Code || depth == Depth::Signatures && *key == root.key;
            match has_bodies && !is_whole {
                true => identity.with(item.outline.digest.to_bytes()),
                false => identity.with(&item.text),
            }
            .with(self.generation(key))
        })
    }

    /// A hash of the items that may implement a trait for the type, without their methods' bodies.
    pub fn trait_impls_of(&self, item: &Item) -> Key {
        let impls = self.attached_to(item).filter(|it| it.owner.is_none());
        impls.fold(Key::default(), |all, it| match it.kind {
            Kind::Impl if !it.facts.has_inner_impls => all.with(it.outline.digest.to_bytes()),
            _ => all.with(&it.text),
        })
    }

    /// A hash of every item that may implement a trait. Any of them can fill an empty vtable slot.
    fn trait_impls(&self) -> Key {
        let may_implement = |item: &&Arc<Item>| {
            item.owner.is_none() && (item.kind == Kind::Impl || item.is_indirect)
                || item.can_shape_others()
        };
        let all = self.iter().filter(may_implement);
        all.fold(Key::default(), |all, item| all.with(item.outline.digest.to_bytes()))
    }

    /// Returns the items that the layouts in `item` depend on directly.
    fn shaping<'a>(&'a self, item: &'a Item) -> Vec<&'a Arc<Item>> {
        let mentions =
            if item.facts.has_inner_impls { &item.mentions } else { &item.outline.mentions };
        let named: Vec<_> = self.of_names(&mentions.names).collect();
        let is_used =
            |name: &String| mentions.members.contains(name) || mentions.methods.contains(name);
        let impls = named.iter().flat_map(|&kind| self.attached_to(kind));
        let constants = impls.filter(|block| block.outline.constants.iter().any(is_used));
        constants.chain(named.iter().copied()).collect()
    }
}
