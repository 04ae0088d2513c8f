//! The items that last, which of them a line reaches, and when one is still the same type.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use crate::key::Key;
use crate::line::Generated;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A type, a trait or a module, which can have impls.
    Type,
    /// A constant, or a function that one can call.
    Constant,
    /// A function or a static. No layout depends on one.
    Code,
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

#[derive(Clone)]
pub struct Item {
    pub kind: Kind,
    /// A later item with the same key replaces it. For most it is the name; a macro's has a `!`.
    pub key: String,
    /// Its first words, for lists and messages.
    pub title: String,
    /// As rustc gets it.
    pub text: String,
    /// The way back from the text to the line that it was typed in.
    pub source: Arc<Generated>,
    pub mentions: Mentions,
    /// What a trait or an inherent impl declares, and where in the text.
    pub members: Vec<(String, Range<usize>)>,
    /// The type of an inherent impl.
    pub owner: Option<String>,
    /// It goes wherever one of these types does.
    pub subjects: BTreeSet<String>,
    /// It has an impl with associated types or constants, which layouts may depend on.
    pub is_shaping: bool,
    pub has_statics: bool,
    /// As they were when it was defined, so that a later one cannot change its types.
    pub globs: Vec<Arc<Item>>,
}

#[derive(Clone, Default)]
pub struct Definitions {
    items: BTreeMap<String, Arc<Item>>,
    /// How often each name has had to become another type, or static, though its text is the same.
    generations: BTreeMap<String, u32>,
    /// Oldest first.
    pub globs: Vec<Arc<Item>>,
}

impl Definitions {
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.items.values()
    }

    pub fn get(&self, key: &str) -> Option<&Arc<Item>> {
        self.items.get(key)
    }

    /// Tells whether anything has changed.
    pub fn define(&mut self, item: Item) -> bool {
        let is_same = |old: &Arc<Item>| {
            old.text == item.text
                && old
                    .globs
                    .iter()
                    .map(|glob| &glob.key)
                    .eq(item.globs.iter().map(|glob| &glob.key))
        };
        if !(item.has_statics && item.title.starts_with("static"))
            && self.get(&item.key).is_some_and(is_same)
        {
            return false;
        }
        self.remove(&item.key);
        // A method is redefined on its own.
        let is_redefined =
            |(name, _): &(String, _)| item.members.iter().any(|(new, _)| new == name);
        let overlaps = |old: &&Arc<Item>| {
            item.owner.is_some() && old.owner == item.owner && old.members.iter().any(is_redefined)
        };
        for mut old in self.iter().filter(overlaps).map(|old| (**old).clone()).collect::<Vec<_>>() {
            self.remove(&old.key);
            for (_, range) in old.members.extract_if(.., |member| is_redefined(member)) {
                old.text.replace_range(range.clone(), &" ".repeat(range.len()));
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
        let item = Arc::new(item);
        if item.kind == Kind::Glob {
            self.globs.push(item.clone());
        }
        self.items.insert(item.key.clone(), item);
        true
    }

    pub fn remove(&mut self, key: &str) {
        let Some(item) = self.items.remove(key) else { return };
        self.globs.retain(|glob| glob.key != key);
        let shaped = item.subjects.iter().filter(|_| item.is_shaping);
        for name in shaped.chain(item.has_statics.then_some(&item.key)) {
            *self.generations.entry(name.clone()).or_default() += 1;
        }
    }

    /// Removes an item with its impls, a macro, or a glob such as `a::*`. False if there is none.
    pub fn forget(&mut self, name: &str) -> bool {
        let is_type = self.get(name).is_some_and(|item| item.kind == Kind::Type);
        let is_meant = |item: &&Arc<Item>| {
            item.key.trim_end_matches('!') == name.trim_end_matches('!')
                || is_type && item.kind == Kind::Impl && item.subjects.contains(name)
        };
        let keys: Vec<String> = self.iter().filter(is_meant).map(|item| item.key.clone()).collect();
        keys.iter().for_each(|key| self.remove(key));
        !keys.is_empty()
    }

    /// The items that a text must have in scope.
    pub fn named_by<'a>(&'a self, mentions: &'a Mentions) -> impl Iterator<Item = &'a Arc<Item>> {
        let by_name =
            mentions.names.iter().chain(&mentions.labels).flat_map(|name| self.of_name(name));
        let is_called = |(name, _): &(String, _)| {
            mentions.methods.contains(name) || mentions.members.contains(name)
        };
        by_name.chain(
            self.iter()
                .filter(move |item| item.kind == Kind::Type && item.members.iter().any(is_called)),
        )
    }

    /// The impls, and what else must be compiled wherever that type is.
    pub fn attached_to<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Arc<Item>> {
        let all = (item.kind == Kind::Type).then(|| self.iter()).into_iter().flatten();
        all.filter(|other| other.subjects.contains(&item.key))
    }

    /// The name of the module that holds it. It stands for all that its layout, or that of a type
    /// in it, can depend on.
    pub fn home_of(&self, item: &Item, salt: Key) -> String {
        let is_type = matches!(item.kind, Kind::Type | Kind::Constant);
        let (mut all, mut unseen) = (BTreeMap::from([(&item.key, item)]), vec![item]);
        while let Some(next) = unseen.pop() {
            let Mentions { names, labels, members, .. } = &next.mentions;
            let named = names
                .iter()
                .chain(labels.iter().filter(|_| !is_type))
                .flat_map(|name| self.of_name(name));
            let provides = |other: &&Arc<Item>| {
                other.is_shaping && other.members.iter().any(|(name, _)| members.contains(name))
            };
            let constants = self.iter().filter(|other| other.owner.is_some()).filter(provides);
            for other in named.chain(constants).chain(&next.globs) {
                if !(is_type && other.kind == Kind::Code) && all.insert(&other.key, other).is_none()
                {
                    unseen.push(other);
                }
            }
        }
        let generation =
            |key: &String| self.generations.get(key).copied().unwrap_or(0).to_le_bytes();
        let identity = all.iter().fold(salt.with(&item.key), |all, (key, item)| {
            all.with(&item.text).with(generation(key))
        });
        format!("{}_{identity}", crate::line::RESERVED_PREFIX)
    }

    fn of_name(&self, name: &str) -> impl Iterator<Item = &Arc<Item>> + use<'_> {
        self.get(name).into_iter().chain(self.get(&format!("{name}!")))
    }
}
