//! Collects and applies changes to typed text. The text is edited in place, not printed from its
//! syntax tree, so that rustc's messages and suggestions quote what was typed.

use std::cmp::Reverse;
use std::ops::Range;

use sideline_common::text::span_map::SpanMap;

/// Orders the edits that cover the same text: an earlier variant goes outside a later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Body,
    Statement,
    Value,
    Site,
    Operator,
    Token,
}

#[derive(Clone)]
struct Edit {
    range: Range<usize>,
    layer: Layer,
    before: String,
    after: String,
}

/// A set of edits whose ranges are nested or disjoint, as those of syntax nodes are.
#[derive(Clone, Default)]
pub struct Edits {
    edits: Vec<Edit>,
}

impl Edits {
    pub fn wrap(&mut self, range: Range<usize>, layer: Layer, before: &str, after: &str) {
        self.edits.push(Edit { range, layer, before: before.into(), after: after.into() });
    }

    /// Replaces the text in `range`. No other edit may lie inside that range.
    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        self.wrap(range, Layer::Token, text, "");
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn extend(&mut self, more: &Self) {
        self.edits.extend_from_slice(&more.edits);
    }

    /// Removes and returns the edits that lie within `range`.
    pub fn split_off(&mut self, range: &Range<usize>) -> Self {
        let is_within =
            |edit: &mut Edit| range.start <= edit.range.start && edit.range.end <= range.end;
        Self { edits: self.edits.extract_if(.., is_within).collect() }
    }

    /// Appends the edited `source` to `file`.
    pub fn apply(self, source: &str, file: &mut String) -> SpanMap {
        self.apply_to(source, 0..source.len(), file)
    }

    /// Appends the edited `part` of `source` to `file`. All the edits must lie within that part.
    pub fn apply_to(mut self, source: &str, part: Range<usize>, file: &mut String) -> SpanMap {
        self.edits.sort_by_key(|edit| (edit.range.start, Reverse(edit.range.end), edit.layer));
        let mut writer = Writer { source, file, map: SpanMap::default(), copied_to: part.start };
        let mut open: Vec<&Edit> = Vec::new();
        for edit in &self.edits {
            while let Some(done) = open.pop_if(|outer| outer.range.end <= edit.range.start) {
                writer.insert(done.range.end, &done.after);
            }
            if edit.layer == Layer::Token {
                writer.replace(edit.range.clone(), &edit.before);
            } else {
                writer.insert(edit.range.start, "");
                writer.map.open(writer.file, &edit.before, edit.range.clone());
                open.push(edit);
            }
        }
        for done in open.into_iter().rev() {
            writer.insert(done.range.end, &done.after);
        }
        writer.insert(part.end, "");
        writer.map
    }
}

struct Writer<'a> {
    source: &'a str,
    file: &'a mut String,
    map: SpanMap,
    copied_to: usize,
}

impl Writer<'_> {
    fn insert(&mut self, at: usize, text: &str) {
        self.replace(at..at, text);
    }

    fn replace(&mut self, range: Range<usize>, text: &str) {
        self.map.copy(self.file, self.source, self.copied_to..range.start);
        self.copied_to = range.end;
        self.map.substitute(self.file, text, range);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_nest_and_map_back() {
        let mut edits = Edits::default();
        edits.replace(3..8, "self.score");
        edits.wrap(0..9, Layer::Operator, "try(", ")");
        edits.wrap(0..9, Layer::Value, "show(", ");");
        let mut file = String::from("HEAD");
        let map = edits.apply("ö(score) ", &mut file);
        assert_eq!(file, "HEADshow(try(ö(self.score)));".to_owned() + " ");

        let find = |text: &str| file.find(text).map(|at| at..at + text.len()).unwrap();
        assert_eq!(map.typed(find("ö")), Some(0..2));
        assert_eq!(map.typed(find("self")), Some(3..8));
        assert_eq!(map.typed(find("try(ö(self.score))")), Some(0..9));
        assert_eq!(map.typed(find("HEAD")), None);
        assert_eq!(map.typed(find("show")), Some(0..0));
    }
}
