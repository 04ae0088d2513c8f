//! Applies edits to a file, and remembers why each was made, so that rustc's errors can be traced
//! to them.

use std::ops::Range;

use super::FileId;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The edit belongs to the change with this key, which can be left out.
    Change(String),
    /// The edit lends the local with this key.
    Local(String),
    /// The mirror cannot do without the edit.
    Required,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub file: FileId,
    /// The bytes that are replaced. The range is empty for an insertion.
    pub range: Range<usize>,
    pub text: String,
    pub cause: Cause,
}

impl Edit {
    pub fn insert(file: FileId, at: usize, text: impl Into<String>, cause: &Cause) -> Self {
        Self::replace(file, at..at, text, cause)
    }

    pub fn replace(
        file: FileId,
        range: Range<usize>,
        text: impl Into<String>,
        cause: &Cause,
    ) -> Self {
        Self { file, range, text: text.into(), cause: cause.clone() }
    }
}

/// An edited text, with the range that each edit has in it.
pub struct Edited {
    pub text: String,
    pub causes: Vec<(Range<usize>, Cause)>,
}

impl Edited {
    /// Applies the edits. Insertions at the same place keep their order, and an edit inside a
    /// replaced range is skipped.
    pub fn new(source: &str, mut edits: Vec<&Edit>) -> Self {
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let (mut text, mut causes, mut copied) = (String::new(), Vec::new(), 0);
        for edit in edits {
            let Some(between) = source.get(copied..edit.range.start) else { continue };
            text += between;
            causes.push((text.len()..text.len() + edit.text.len(), edit.cause.clone()));
            text += &edit.text;
            // The rows after a replacement stay where they were.
            text.extend(source[edit.range.clone()].matches('\n'));
            copied = edit.range.end;
        }
        Self { text: text + &source[copied..], causes }
    }

    /// Returns the cause of the edit in which a span of rustc's starts.
    pub fn cause_at(&self, at: usize) -> Option<&Cause> {
        self.causes.iter().find(|(range, _)| range.contains(&at)).map(|(_, cause)| cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_edit_moves_a_row() {
        let (one, other) = (Cause::Change("one".into()), Cause::Required);
        let edits = [
            Edit::replace(0, 0..11, "pub", &one),
            Edit::insert(0, 0, "#[a] ", &other),
            Edit::insert(0, 5, "skipped", &other),
        ];
        let edited = Edited::new("pub(\r\nself) fn f() {}", edits.iter().collect());
        assert_eq!(edited.text, "#[a] pub\n fn f() {}");
        assert_eq!([0, 5, 9].map(|at| edited.cause_at(at)), [Some(&other), Some(&one), None]);
    }
}
