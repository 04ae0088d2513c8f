//! Stores the items that persist between lines, and finds those that a text refers to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Facts, Item, Kind, Mentions};
use crate::system::key::Key;

#[derive(Clone, Default)]
pub struct Definitions {
    pub(super) items: BTreeMap<String, Arc<Item>>,
    /// For the items that declare several names, maps each additional name to the item's key.
    owners: BTreeMap<String, String>,
    /// Maps a type's key to the keys of the items that have impls for it. `settle` keeps it up to
    /// date.
    pub(super) attachments: BTreeMap<String, Vec<String>>,
    /// How often each name has had to become a new type or static although its text stayed the
    /// same.
    generations: BTreeMap<String, u32>,
    /// The types that have been arguments of a trait object from another crate, as `Orc` is in
    /// `dyn Bag<Orc>`. An impl for one of them can fill a slot that is empty in an older vtable.
    pub(super) object_arguments: BTreeSet<String>,
    /// The glob imports, oldest first.
    pub globs: Vec<Arc<Item>>,
}

impl Definitions {
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.items.values()
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Item>> {
        self.items.get(name).or_else(|| self.items.get(self.owners.get(name)?))
    }

    /// Adds an item, replacing any with the same name. Returns whether anything has changed.
    pub fn define(&mut self, mut item: Item) -> bool {
        let is_same = |old: &Arc<Item>| {
            old.text == item.text
                && old
                    .globs
                    .iter()
                    .map(|glob| &glob.key)
                    .eq(item.globs.iter().map(|glob| &glob.key))
        };
        if !item.title.starts_with("static ") && self.get(&item.key).is_some_and(is_same) {
            return false;
        }
        item.names().for_each(|name| self.remove(name));
        self.remove_methods_of(&item);
        item.declaration = Key::default().with(&item.text).with(self.generation(&item.key));
        let item = Arc::new(item);
        if item.kind == Kind::Glob {
            self.globs.push(item.clone());
        }
        self.owners.extend(item.other_names.iter().map(|name| (name.clone(), item.key.clone())));
        self.items.insert(item.key.clone(), item);
        true
    }

    /// Removes the methods that `item` redefines from earlier impls of its type. The rest of those
    /// impls stays.
    fn remove_methods_of(&mut self, item: &Item) {
        let is_redefined =
            |(name, _): &(String, _)| item.members.iter().any(|(new, _)| new == name);
        let overlaps = |old: &&Arc<Item>| {
            item.owner.is_some() && old.owner == item.owner && old.members.iter().any(is_redefined)
        };
        for mut old in self.iter().filter(overlaps).map(|old| (**old).clone()).collect::<Vec<_>>() {
            self.remove(&old.key);
            for (name, range) in old.members.extract_if(.., |member| is_redefined(member)) {
                old.text.replace_range(range.clone(), &" ".repeat(range.len()));
                old.outline.constants.remove(&name);
            }
            if !old.members.is_empty() {
                let names: Vec<&str> = old.members.iter().map(|(name, _)| &**name).collect();
                old.key = format!(
                    "impl {} {{ {} }}",
                    old.owner.as_deref().unwrap_or_default(),
                    names.join(", ")
                );
                old.title = old.key.clone();
                self.items.insert(old.key.clone(), Arc::new(old));
            }
        }
    }

    pub fn remove(&mut self, name: &str) {
        let Some(item) = self.get(name).cloned() else { return };
        self.items.remove(&item.key);
        self.owners.retain(|_, key| *key != item.key);
        self.globs.retain(|glob| glob.key != item.key);
        if !item.statics.is_empty() {
            self.renew(&item.key);
        }
    }

    /// Makes the item a new type or static, although its text is the same.
    pub fn renew(&mut self, key: &str) {
        *self.generations.entry(key.to_owned()).or_default() += 1;
    }

    pub(super) fn generation(&self, key: &str) -> [u8; 4] {
        self.generations.get(key).copied().unwrap_or(0).to_le_bytes()
    }

    /// Adds `facts` to the item, and returns whether any of them is new.
    pub fn learn(&mut self, key: &str, facts: &Facts) -> bool {
        let Some(item) = self.items.get_mut(key) else { return false };
        let mut all = item.facts.clone();
        all.merge(facts);
        let is_new = all != item.facts;
        if is_new {
            Arc::make_mut(item).facts = all;
        }
        is_new
    }

    /// Removes an item with its impls, a macro, or a glob such as `a::*`. Returns false if nothing
    /// has that name.
    pub fn forget(&mut self, name: &str) -> bool {
        let is_type = self.get(name).is_some_and(|item| item.kind == Kind::Type);
        let is_meant = |item: &&Arc<Item>| {
            item.names().any(|own| own == name || own.strip_suffix('!') == Some(name))
                || is_type && item.kind == Kind::Impl && item.subjects.contains(name)
        };
        let keys: Vec<String> = self.iter().filter(is_meant).map(|item| item.key.clone()).collect();
        keys.iter().for_each(|key| self.remove(key));
        !keys.is_empty()
    }

    /// The items that a text must have in scope.
    pub fn named_by<'a>(&'a self, mentions: &'a Mentions) -> impl Iterator<Item = &'a Arc<Item>> {
        let by_name = self.of_names(&mentions.names).chain(self.of_names(&mentions.labels));
        let is_called = |(name, _): &(String, _)| {
            mentions.methods.contains(name) || mentions.members.contains(name)
        };
        by_name.chain(
            self.iter()
                .filter(move |item| item.kind == Kind::Type && item.members.iter().any(is_called)),
        )
    }

    /// The items that a text names, and all that those name in turn.
    pub fn reached_from<'a>(&'a self, mentions: &'a Mentions) -> impl Iterator<Item = &'a Item> {
        let (mut all, mut unseen) = (BTreeMap::new(), Vec::from_iter(self.named_by(mentions)));
        while let Some(next) = unseen.pop() {
            if all.insert(&next.key, &**next).is_none() {
                unseen.extend(self.named_by(&next.mentions).chain(self.attached_to(next)));
            }
        }
        all.into_values()
    }

    /// Returns the impls of a type, and any other item that must be compiled wherever the type is.
    pub fn attached_to<'a>(&'a self, item: &Item) -> impl Iterator<Item = &'a Arc<Item>> + use<'a> {
        self.attachments.get(&item.key).into_iter().flatten().filter_map(|key| self.items.get(key))
    }

    pub(super) fn of_names<'a>(
        &'a self,
        names: &'a BTreeSet<String>,
    ) -> impl Iterator<Item = &'a Arc<Item>> {
        names
            .iter()
            .flat_map(|name| self.get(name).into_iter().chain(self.get(&format!("{name}!"))))
    }
}

#[cfg(test)]
mod tests;
