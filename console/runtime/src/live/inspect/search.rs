//! Finds the nodes whose names are like what the user has typed.

use std::collections::VecDeque;

use sideline_common::text::matching::{SCATTERED, likeness};

use super::rows::titled;
use crate::live::reflect::{Label, Value};
use crate::types::inspection::NodeId;

/// How many values one search looks at, and how many of them may be in one collection.
const MOST_VISITED: usize = 20_000;
const MOST_ELEMENTS: usize = 2_000;

const MOST_FOUND: usize = 300;

pub struct Search {
    /// The last word is for a node's own name, and the others for the names above it.
    words: Vec<String>,
    found: Vec<(usize, NodeId)>,
    visited: usize,
}

/// A node that has been met: its position, its label, and the node above it.
type Met = (u64, String, Option<usize>);

impl Search {
    pub fn new(text: &str) -> Self {
        let words = text.split([' ', '.']).filter(|word| !word.is_empty());
        Self { words: words.map(String::from).collect(), found: Vec::new(), visited: 0 }
    }

    /// Returns whether a word before the last one is in this label.
    pub fn narrows_to(&self, label: &str) -> bool {
        self.words
            .iter()
            .rev()
            .skip(1)
            .any(|word| likeness(word, label).is_some_and(|rank| rank < SCATTERED))
    }

    /// `above` has the labels of the nodes above it.
    pub fn offer<'a>(
        &mut self,
        label: &'a str,
        above: impl Iterator<Item = &'a str> + Clone,
        id: impl FnOnce() -> NodeId,
    ) {
        let Some((own, others)) = self.words.split_last() else { return };
        // The label of an element has its position before its name.
        let name = label
            .split_once(' ')
            .filter(|it| it.0.parse::<usize>().is_ok())
            .map_or(label, |it| it.1);
        let Some(rank) = likeness(own, name) else { return };
        if others
            .iter()
            .all(|word| above.clone().chain([label]).any(|it| likeness(word, it).is_some()))
        {
            self.found.push((rank, id()));
        }
    }

    /// Goes through all that is below these nodes, the nearest first.
    pub fn walk(&mut self, roots: Vec<(NodeId, String, Value<'_>)>) {
        let (mut met, mut open, mut starts) = (Vec::<Met>::new(), VecDeque::new(), Vec::new());
        for (id, label, value) in roots {
            open.push_back((met.len(), value));
            met.push((0, label, None));
            starts.push(id);
        }
        while let Some((own, value)) = open.pop_front().filter(|_| self.visited < MOST_VISITED) {
            let whole = value.content();
            let is_flat = whole
                .item_type()
                .is_some_and(|it| it.is_plain && it.name.find(['{', '[', ':']).is_none());
            for (at, part) in
                whole.parts(0).take(if is_flat { 0 } else { MOST_ELEMENTS }).enumerate()
            {
                let (label, value) = titled(at, part);
                let above = || std::iter::successors(Some(own), |&it| met[it].2);
                if !matches!(part.0, Label::Index) || label.contains(' ') {
                    self.offer(&label, above().map(|it| &*met[it].1), || {
                        let mut way = Vec::from_iter(above());
                        let start = way.pop().map_or(&[][..], |root| &starts[root]);
                        start
                            .iter()
                            .copied()
                            .chain(way.iter().rev().map(|&it| met[it].0))
                            .chain([at as u64])
                            .collect()
                    });
                }
                open.push_back((met.len(), value));
                met.push((at as u64, label, Some(own)));
                self.visited += 1;
            }
        }
    }

    /// Returns the nodes, the best first.
    pub fn finish(mut self) -> Vec<NodeId> {
        self.found.sort_by_key(|(rank, id)| (*rank, id.len()));
        // Letters that are merely scattered through a name are only worth showing if nothing else is.
        let is_close = |rank: usize| rank < SCATTERED;
        let has_close = self.found.first().is_some_and(|it| is_close(it.0));
        self.found
            .into_iter()
            .filter(|it| is_close(it.0) || !has_close)
            .take(MOST_FOUND)
            .map(|it| it.1)
            .collect()
    }
}
