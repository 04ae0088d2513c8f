//! One difference that a line has made, which can be applied in either direction.

#![expect(unsafe_code, reason = "it writes copies of the game's values back")]

use std::collections::HashMap;
use std::sync::Arc;

use sideline_api::runtime::short_type_name;
use sideline_common::messages::schema::{Schema, TypeIndex};

use super::path::{Step, follow};
use crate::live::reflect::{Label, Reader, Snapshot, Value};
use crate::live::run::reflection::Root;

const CHANGED_SINCE: &str =
    "the game has changed it since, so that the line's part cannot be told apart";

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Value,
    /// A value with private insides, which is replaced only while it is as the line has left it.
    Sealed,
    /// A map whose keys have changed. Its other entries keep their values.
    Keys,
    /// Elements from this position on, in a sequence that has this many others.
    Elements {
        at: usize,
        others: usize,
    },
}

pub struct Change {
    /// The root's address is not used, since it may have moved.
    pub root: Root,
    pub schema: (Arc<Schema>, TypeIndex),
    pub steps: Vec<Step>,
    pub form: Form,
    /// What was there before the line, and after it.
    pub values: [Snapshot; 2],
}

impl Direction {
    /// Orders a pair that is before and after a line as from and to.
    pub fn order<T>(self, [before, after]: [T; 2]) -> [T; 2] {
        if self == Self::Undo { [after, before] } else { [before, after] }
    }
}

impl Change {
    /// Returns whether both replace one and the same plain value.
    pub fn is_at_place_of(&self, other: &Self) -> bool {
        self.form == Form::Value
            && other.form == Form::Value
            && Arc::ptr_eq(&self.schema.0, &other.schema.0)
            && (self.root.name, &self.steps) == (other.root.name, &other.steps)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.steps)
            + self.values.iter().map(|it| it.bytes).sum::<usize>()
    }

    /// Returns the change that it has really made, from what it has found. Undoing that takes it back.
    pub fn apply(&self, direction: Direction, roots: &[Root]) -> Result<Self, String> {
        let is_same = |it: &&Root| it.name == self.root.name && it.identity == self.root.identity;
        let root = roots
            .iter()
            .find(is_same)
            .ok_or("the game is at a frame point that does not have it")?;
        let ((schema, index), is_static) = (&self.schema, self.root.is_static);
        let reader = &Reader::new(schema, true);
        let (mut live, mut is_sure, mut is_shared) =
            (root.value(reader, *index), true, !root.is_mutable);
        for step in &self.steps {
            is_shared = live.shares_parts(is_shared);
            (live, is_sure) = follow((live, is_sure), step).ok_or("it is gone, or in use")?;
        }
        if is_shared {
            return Err("other code shares it now, and may be reading it".into());
        }
        let [from, to] = direction.order(self.values.each_ref());
        let check = |value: Value<'_>| match value.obstacle(is_static) {
            Some(name) => Err(format!(
                "it now has a `{}`, which the console cannot drop",
                short_type_name(name)
            )),
            None => Ok(()),
        };
        let mut form = self.form;
        // SAFETY: the recorder has found no obstacle in either snapshot, and `check` finds none in what
        // comes out. The line has made the same change in safe code.
        let taken = unsafe {
            match &mut form {
                Form::Elements { at, others } => {
                    let start = position(
                        live,
                        (from, reader),
                        *at,
                        is_sure && live.len() == *others + from.len(),
                    );
                    let range = start
                        .filter(|_| is_sure || from.len() > 0)
                        .map(|it| it..it + from.len())
                        .ok_or(CHANGED_SINCE)?;
                    if !live.item_type().is_some_and(|it| it.is_plain) {
                        live.parts(range.start)
                            .take(range.len())
                            .try_for_each(|(_, it)| check(it))?;
                    }
                    (*at, *others) = (range.start, live.len() - range.len());
                    live.splice(range, to.duplicate())
                }
                Form::Keys => {
                    let [expected, present, wanted] =
                        [from.get(reader, 0), live, to.get(reader, 0)].map(keys_of);
                    if expected.len() != present.len()
                        || expected.keys().any(|key| !present.contains_key(key))
                    {
                        return Err(CHANGED_SINCE.into());
                    }
                    for (label, value) in live.parts(0) {
                        let Label::Key(key) = label else { continue };
                        check(key).and(if wanted.contains_key(&key.encoded()) {
                            Ok(())
                        } else {
                            check(value)
                        })?;
                    }
                    let kept =
                        present.iter().filter_map(|(key, old)| Some((*old, *wanted.get(key)?)));
                    live.replace(to.duplicate(), &Vec::from_iter(kept))
                }
                _ if (!is_sure || self.form == Form::Sealed)
                    && !from.get(reader, 0).equals(live) =>
                {
                    return Err(CHANGED_SINCE.into());
                }
                _ => check(live).map(|()| live.replace(to.duplicate(), &[]))?,
            }
        };
        let (root, schema, steps) = (self.root.clone(), self.schema.clone(), self.steps.clone());
        Ok(Self { root, schema, steps, form, values: [taken, to.duplicate()] })
    }
}

/// Returns the position of each entry, by its key.
pub fn keys_of(map: Value<'_>) -> HashMap<Vec<u8>, usize> {
    let keys = map.parts(0).enumerate().filter_map(|(at, (label, _))| match label {
        Label::Key(key) => Some((key.encoded(), at)),
        _ => None,
    });
    keys.collect()
}

/// Returns where the elements are in the sequence now. They were at `at`.
fn position(
    sequence: Value<'_>,
    (run, reader): (&Snapshot, &Reader<'_>),
    at: usize,
    is_as_long: bool,
) -> Option<usize> {
    let Some(first) = run.values(reader).next() else { return Some(at.min(sequence.len())) };
    let is_at = |&start: &usize| {
        let mut pairs = run.values(reader).zip(sequence.parts(start));
        start + run.len() <= sequence.len()
            && pairs.all(|(own, (_, live))| match own.identity().zip(live.identity()) {
                Some((own, live)) => own.encoded() == live.encoded(),
                None => own.equals(live),
            })
    };
    if is_as_long && first.identity().is_none() {
        return Some(at);
    }
    [at].into_iter().chain(0..sequence.len()).find(is_at)
}
