//! Finds the way from a root to the value at an address.

use std::ops::Range;

use sideline_common::messages::schema::Kind;

use crate::live::reflect::Value;

/// How many pointers may lie on the way.
const MOST_HOPS: usize = 16;

pub struct Search<'a> {
    pub wanted: Range<usize>,
    /// Whether the value at these positions is being changed, and must not be entered.
    pub is_open: &'a dyn Fn(&[usize]) -> bool,
    /// How many more values may be looked at.
    pub patience: usize,
    pub positions: Vec<usize>,
    /// Whether the address may be behind a value that is being changed.
    pub has_passed_open: bool,
    has_gone_short: bool,
}

impl<'a> Search<'a> {
    pub fn new(
        wanted: Range<usize>,
        is_open: &'a dyn Fn(&[usize]) -> bool,
        patience: usize,
    ) -> Self {
        Self {
            wanted,
            is_open,
            patience,
            positions: Vec::new(),
            has_passed_open: false,
            has_gone_short: true,
        }
    }

    /// Short ways are tried first, so that no large collection is read unless it has to be.
    pub fn run(&mut self, root: Value<'_>) -> bool {
        (0..MOST_HOPS).any(|hops| std::mem::take(&mut self.has_gone_short) && self.find(root, hops))
    }

    fn find(&mut self, value: Value<'_>, hops: usize) -> bool {
        let (span, wanted) = (value.span(), self.wanted.clone());
        let is_inside = span.start <= wanted.start && wanted.end <= span.end;
        if span == wanted || !is_inside && !value.kind.has_links || self.patience == 0 {
            return span == wanted;
        } else if (self.is_open)(&self.positions) {
            self.has_passed_open = true;
            return is_inside;
        }
        self.patience -= 1;
        if let Some(at) = value.position_of(wanted.start) {
            // A slice of several elements stands for all of them.
            let element = value
                .part(at)
                .filter(|(_, it)| wanted.end <= it.span().end && value.text().is_none());
            return element.is_none_or(|(_, element)| self.enter(at, element, 0));
        }
        let is_hop =
            !matches!(value.kind.kind, Kind::Struct(_) | Kind::Enum { .. } | Kind::Cell { .. });
        let is_flat = value.item_type().is_some_and(|item| !item.has_links);
        self.has_gone_short |= is_hop && hops == 0 && !is_flat;
        match hops.checked_sub(is_hop.into()).filter(|_| !is_flat) {
            Some(hops) => {
                value.parts(0).enumerate().any(|(at, (_, part))| self.enter(at, part, hops))
            }
            None => false,
        }
    }

    fn enter(&mut self, at: usize, part: Value<'_>, hops: usize) -> bool {
        self.positions.push(at);
        self.find(part, hops) || self.positions.pop().is_none()
    }
}
