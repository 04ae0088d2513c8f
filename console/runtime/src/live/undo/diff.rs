//! Compares a place with its snapshot from before a line, and finds the smallest changes between them.

use std::ops::Range;
use std::sync::Arc;

use sideline_api::runtime::short_type_name;
use sideline_common::messages::schema::{Kind, Schema, TypeIndex};

use super::align::{Alignment, FEW, align};
use super::change::{Change, Form, keys_of};
use super::path::{Link, place_of, steps_of};
use crate::live::reflect::{Label, Names, Place, Snapshot, Value};
use crate::live::run::reflection::Root;

/// How many bytes of the game one line may have copied, before it runs and again after.
pub const ROOM: usize = 16 << 20;

/// A number, a text or a variant that has changed, with its literals before and after.
#[derive(Clone)]
pub struct Tuned {
    pub place: String,
    pub literals: [String; 2],
}

pub struct Diff<'a, 'b> {
    pub root: &'b Root,
    pub schema: &'b (Arc<Schema>, TypeIndex),
    pub names: &'b dyn Names,
    /// The way to the value that is being compared, in the game.
    pub links: Vec<Link<'a>>,
    /// The name of the outermost type around it whose fields can only be restored together.
    pub sealed: Option<&'a str>,
    pub room: usize,
    pub changes: Vec<Change>,
    pub tuned: Vec<Tuned>,
    /// The collections that were too large to be compared.
    pub unwatched: Vec<String>,
}

pub enum Stop {
    /// A private part of the sealed type has changed, so that must be replaced as a whole.
    Sealed,
    /// It cannot be taken back. This names the part, and says why.
    Lost(String),
}

impl<'a> Diff<'a, '_> {
    fn place(&self) -> Place {
        place_of(&self.root.place(), &self.links, self.names)
    }

    fn lost(&self, reason: &str) -> Stop {
        Stop::Lost(format!("`{}` {reason}", self.place().shown))
    }

    pub fn compare(&mut self, old: Value<'a>, new: Value<'a>) -> Result<(), Stop> {
        if let Some(len) = old.left_out_len() {
            self.unwatched.push(self.place().shown);
            return (len == new.len())
                .then_some(())
                .ok_or_else(|| self.lost("is too large to be copied"));
        } else if old.equals(new) {
            return Ok(());
        }
        // A container does not depend on what is in the values that it has been given.
        let outer = self.sealed;
        let is_given = |name: &&str| {
            new.kind.name.contains("::")
                && name.split_once('<').is_some_and(|it| it.1.contains(&new.kind.name))
        };
        self.sealed.take_if(|name| is_given(name));
        let is_sealing = self.sealed.is_none() && self.is_sealing(new);
        self.sealed = self.sealed.or(is_sealing.then_some(&new.kind.name));
        let known = (self.changes.len(), self.tuned.len(), self.links.len());
        let mut compared = self.compare_parts(old, new);
        if is_sealing && matches!(compared, Err(Stop::Sealed)) {
            self.changes.truncate(known.0);
            self.tuned.truncate(known.1);
            self.links.truncate(known.2);
            self.sealed = None;
            compared =
                self.replace(old, new, if new.kind.is_plain { Form::Value } else { Form::Sealed });
        }
        self.sealed = outer;
        compared
    }

    /// Returns whether its fields may depend on each other in a way that `unsafe` code relies on.
    fn is_sealing(&self, value: Value<'_>) -> bool {
        let home = |name: &'_ str| name.split("::").next().map(str::to_owned);
        // The mirror opens all fields of the workspace, so only an embedded game's own are private.
        let is_own =
            self.root.name == "self" && home(&value.kind.name) == home(self.root.type_name);
        let has_field_with = |words: &[&str]| {
            let mut names = value.fields().iter().map(|it| &value.type_at(it.kind).name);
            names.any(|name| words.iter().any(|word| name.contains(word)))
        };
        !is_own && value.fields().iter().any(|it| !it.is_public)
            || has_field_with(&["::MaybeUninit<", "::ManuallyDrop<"])
            || value.kind.has_drop && has_field_with(&["*mut ", "*const ", "::NonNull<"])
    }

    fn compare_parts(&mut self, old: Value<'a>, new: Value<'a>) -> Result<(), Stop> {
        let is_vector = matches!(new.kind.kind, Kind::Vector(_));
        let is_alike = old.len() == new.len()
            && old.variant().map(|it| it.tag) == new.variant().map(|it| it.tag);
        if new.is_map() {
            self.compare_maps(old, new)
        } else if new.text().is_some() || !is_vector && (!is_alike || old.len() == 0) {
            self.replace(old, new, Form::Value)
        } else if new.item_type().is_some() {
            self.compare_sequences(old, new)
        } else {
            self.compare_each(old.parts(0), new, 0..new.len())
        }
    }

    fn compare_each(
        &mut self,
        old: impl Iterator<Item = (Label<'a>, Value<'a>)>,
        new: Value<'a>,
        range: Range<usize>,
    ) -> Result<(), Stop> {
        let pairs = old.zip(new.parts(range.start));
        range
            .zip(pairs)
            .try_for_each(|(at, ((_, before), part))| self.compare_part(before, (new, at, part)))
    }

    fn compare_part(&mut self, old: Value<'a>, link: Link<'a>) -> Result<(), Stop> {
        self.links.push(link);
        self.compare(old, link.2.1)?;
        self.links.pop();
        Ok(())
    }

    fn compare_maps(&mut self, old: Value<'a>, new: Value<'a>) -> Result<(), Stop> {
        let (before, after) = (keys_of(old), keys_of(new));
        let old_entries = Vec::from_iter(old.parts(0));
        if before.len() != after.len() || before.keys().any(|key| !after.contains_key(key)) {
            for (map, others) in [(old, &after), (new, &before)] {
                for (label, value) in map.parts(0) {
                    let Label::Key(key) = label else { continue };
                    self.check(key).and(if others.contains_key(&key.encoded()) {
                        Ok(())
                    } else {
                        self.check(value)
                    })?;
                }
            }
            self.add(Form::Keys, [old, new].map(|it| Snapshot::of(&self.schema.0, it, self.room)))?;
        }
        for (at, part) in new.parts(0).enumerate() {
            if let Label::Key(key) = part.0
                && let Some(&earlier) = before.get(&key.encoded())
            {
                self.compare_part(old_entries[earlier].1, (new, at, part))?;
            }
        }
        Ok(())
    }

    fn compare_sequences(&mut self, old: Value<'a>, new: Value<'a>) -> Result<(), Stop> {
        let Alignment { replaced, paired } = align(old, new);
        let mut len = old.len();
        for [before, after] in replaced {
            let others = len - before.len();
            len = others + after.len();
            self.splice([(old, before), (new, after)], others)?;
        }
        paired
            .into_iter()
            .try_for_each(|(earlier, range)| self.compare_each(old.parts(earlier), new, range))
    }

    /// Records that some elements have taken the place of others.
    pub fn splice(
        &mut self,
        runs: [(Value<'a>, Range<usize>); 2],
        others: usize,
    ) -> Result<(), Stop> {
        for (sequence, range) in &runs {
            let item = sequence.item_type();
            if range.len() * item.map_or(0, |it| it.size) > self.room {
                return Err(self.lost("has changed too much to be copied"));
            } else if !item.is_some_and(|it| it.is_plain) {
                sequence
                    .parts(range.start)
                    .take(range.len())
                    .try_for_each(|(_, it)| self.check(it))?;
            }
        }
        let form = Form::Elements { at: runs[1].1.start, others };
        self.add(
            form,
            runs.map(|(it, range)| Snapshot::of_elements(&self.schema.0, it, range, self.room)),
        )
    }

    fn replace(&mut self, old: Value<'a>, new: Value<'a>, form: Form) -> Result<(), Stop> {
        self.check(old).and(self.check(new))?;
        self.add(form, [old, new].map(|it| Snapshot::of(&self.schema.0, it, self.room)))?;
        // A line that sets a variant has most likely named it by the type alone.
        let spell = |path: &str| self.names.spell(path).or_else(|| Some(short_type_name(path)));
        if self.tuned.len() <= FEW
            && let Some((before, after)) = old.literal(&spell).zip(new.literal(&spell))
            && let Some(place) = self.place().write
        {
            self.tuned.push(Tuned { place, literals: [before, after] });
        }
        Ok(())
    }

    fn check(&self, value: Value<'_>) -> Result<(), Stop> {
        match value.obstacle(self.root.is_static) {
            _ if self.sealed.is_some() => Err(Stop::Sealed),
            Some(name) => {
                Err(self
                    .lost(&format!("has a `{}`, which cannot be copied", short_type_name(name))))
            }
            None => Ok(()),
        }
    }

    fn add(&mut self, form: Form, values: [Snapshot; 2]) -> Result<(), Stop> {
        if self.sealed.is_some() {
            return Err(Stop::Sealed);
        }
        let is_whole = values.iter().all(Snapshot::is_whole);
        let (root, schema, steps) = (self.root.clone(), self.schema.clone(), steps_of(&self.links));
        let change = Change { root, schema, steps, form, values };
        let room = self.room.checked_sub(change.bytes() / 2).filter(|_| is_whole);
        self.room = room.ok_or_else(|| self.lost("has changed too much to be copied"))?;
        self.changes.push(change);
        Ok(())
    }
}
