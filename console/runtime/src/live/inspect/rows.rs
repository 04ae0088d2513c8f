//! Counts the rows of the open nodes, and writes out those that are in view.

use std::ops::Bound;

use sideline_common::messages::schema::Kind;

use super::control::control_of;
use crate::live::reflect::{Label, Names, Place, Value};
use crate::live::run::reflection::Reflection;
use crate::types::inspection::{Listing, Node, NodeId, Query};

const MOST_ROWS: usize = 500;

/// How many pointers and cells in a row are passed through, since `Rc`s can form a ring.
const MOST_WRAPPERS: usize = 16;

/// What the session knows about the names at the prompt.
pub trait Known {
    fn is_field(&self, name: &str) -> bool;
    fn has_element(&self, root: &str, name: &str) -> bool;
    fn is_tuned(&self, place: &str) -> bool;
    /// Returns whether the game's own code can be edited.
    fn can_edit(&self) -> bool;
}

pub struct PromptNames<'a>(pub &'a Reflection, pub &'a dyn Known);

impl Names for PromptNames<'_> {
    fn spell(&self, path: &str) -> Option<String> {
        self.0.spell(path)
    }

    fn is_field(&self, name: &str) -> bool {
        self.1.is_field(name)
    }

    fn has_element(&self, root: &str, name: &str) -> bool {
        self.1.has_element(root, name)
    }
}

pub struct Rows<'a> {
    query: &'a Query,
    pub listing: Listing,
}

/// A node whose row is yet to be written.
#[derive(Clone)]
pub struct Heading {
    pub id: NodeId,
    pub depth: usize,
    pub label: String,
}

impl Heading {
    pub fn below(&self, position: u64, label: String) -> Self {
        Self { id: [&self.id[..], &[position]].concat(), depth: self.depth + 1, label }
    }
}

impl<'a> Rows<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self { query, listing: Listing { first: query.first, ..Listing::default() } }
    }

    pub fn is_open(&self, id: &NodeId) -> bool {
        self.query.open.contains(id)
    }

    fn end(&self) -> usize {
        self.query.first.saturating_add(self.query.count.min(MOST_ROWS))
    }

    pub fn is_next_in_view(&self) -> bool {
        (self.query.first..self.end()).contains(&self.listing.total)
    }

    /// Adds a row. `node` is called only if that is in view.
    pub fn add(&mut self, node: impl FnOnce() -> Node) {
        let node = self.is_next_in_view().then(node);
        self.listing.nodes.extend(node);
        self.listing.total += 1;
    }

    /// Adds a row that has no value.
    pub fn add_plain(
        &mut self,
        Heading { id, depth, label }: Heading,
        summary: &str,
        has_parts: bool,
    ) {
        self.add(|| Node {
            id,
            depth,
            label,
            summary: summary.into(),
            has_parts,
            ..Node::default()
        });
    }

    pub fn add_value(
        &mut self,
        heading: Heading,
        (value, place): (Value<'_>, Place),
        names: &PromptNames<'_>,
    ) {
        let (content, inner_place) = unwrapped(value, place.clone(), names);
        let has_parts = content.text().is_none() && content.len() > 0;
        self.add(|| Node {
            id: heading.id.clone(),
            depth: heading.depth,
            label: heading.label.clone(),
            type_name: value.short_type_name(),
            summary: value.summary(),
            has_parts,
            control: inner_place.write.as_ref().and_then(|_| control_of(content, names)),
            is_tuned: inner_place.write.as_ref().is_some_and(|it| names.1.is_tuned(it)),
            place: inner_place.read.clone().or(place.read),
            target: inner_place.write.clone(),
        });
        if has_parts && self.is_open(&heading.id) {
            self.add_parts(&heading, (content, &inner_place), names);
        }
    }

    /// Only the open parts and those in view are visited, however many there are.
    pub fn add_parts(
        &mut self,
        heading: &Heading,
        (whole, place): (Value<'_>, &Place),
        names: &PromptNames<'_>,
    ) {
        let below =
            self.query.open.range::<NodeId, _>((Bound::Excluded(&heading.id), Bound::Unbounded));
        let below = below
            .take_while(|id| id.starts_with(&heading.id))
            .filter(|id| id.len() == heading.id.len() + 1);
        let open =
            below.filter_map(|id| usize::try_from(*id.last()?).ok()).filter(|&at| at < whole.len());
        let mut next = 0;
        for stop in open.map(Some).chain([None]) {
            let closed = stop.unwrap_or(whole.len()) - next;
            let before = self.query.first.saturating_sub(self.listing.total).min(closed);
            self.listing.total += before;
            let shown = self.end().saturating_sub(self.listing.total).min(closed - before);
            let add = |this: &mut Self, first: usize, count: usize| {
                for (at, part) in (first..first + count).zip(whole.parts(first)) {
                    let (label, value) = titled(at, part);
                    this.add_value(
                        heading.below(at as u64, label),
                        (value, place.part(whole, at, part, names)),
                        names,
                    );
                }
            };
            (shown > 0).then(|| add(self, next + before, shown));
            self.listing.total += closed - before - shown;
            stop.inspect(|&at| add(self, at, 1));
            next += closed + 1;
        }
    }
}

/// Passes through pointers and cells, which have no rows of their own.
pub fn unwrapped<'a>(
    mut value: Value<'a>,
    mut place: Place,
    names: &dyn Names,
) -> (Value<'a>, Place) {
    for _ in 0..MOST_WRAPPERS {
        let Some(inner) = value.inner() else { break };
        (place, value) = (place.part(value, 0, (Label::Inner, inner), names), inner);
    }
    (value, place)
}

/// Returns the label of a part's row, and the value that it shows. For a set, that is the key.
pub fn titled<'a>(at: usize, (label, part): (Label<'a>, Value<'a>)) -> (String, Value<'a>) {
    match label {
        Label::Field(field) => (field.name.clone(), part),
        Label::Key(key) if part.kind.size == 0 && matches!(part.kind.kind, Kind::Struct(_)) => {
            (at.to_string(), key)
        }
        Label::Key(key) => (key.text().map_or_else(|| key.summary(), String::from), part),
        _ => match part.identity().and_then(|it| it.content().text()) {
            Some(name) => (format!("{at} {}", &name[..name.floor_char_boundary(60)]), part),
            None => (at.to_string(), part),
        },
    }
}
