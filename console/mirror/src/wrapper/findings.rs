//! Traces what rustc says about the mirror back to the edits that caused it.

use std::collections::BTreeMap;

use object::Object;
use object::read::archive::ArchiveFile;

use super::unit::Unit;
use crate::live::statics;
use crate::open::{DEBUG_MARKER, marked_in};
use crate::outline::CrateId;
use crate::points::lending::{Local, Objection};
use crate::rustc::messages::{Diagnostic, DiagnosticSpan, code_of, with_callers};
use crate::source::edits::{Cause, Edited};
use crate::source::tree::{ModulePath, SourceTree};
use crate::source::{FileId, normalised};

pub struct Findings<'a> {
    pub tree: &'a SourceTree,
    pub edited: &'a [Edited],
    pub unit: &'a Unit,
    pub marked: &'a BTreeMap<String, Vec<ModulePath>>,
}

#[derive(Default)]
pub struct Blame<'a> {
    /// The keys of the changes that must be left out.
    pub changes: Vec<String>,
    pub objections: Vec<Objection<'a>>,
    /// Whether some error points to no edit.
    pub has_other_errors: bool,
}

impl Findings<'_> {
    fn file_of(&self, span: &DiagnosticSpan) -> Option<FileId> {
        let path = normalised(&self.unit.workspace.join(&span.file_name));
        self.tree.files.iter().position(|file| file.path == path)
    }

    fn cause_of(&self, span: &DiagnosticSpan) -> Option<&Cause> {
        let cause = |span: &DiagnosticSpan| {
            self.edited[self.file_of(span)?].cause_at(span.byte_start as usize)
        };
        with_callers(span).find_map(cause)
    }

    /// Returns the opened members that are used where they were not visible, by crate and key.
    pub fn misused(&self, warnings: &[Diagnostic]) -> Vec<(CrateId, String)> {
        let misused = warnings.iter().filter_map(|warning| {
            let ((id, key), span) = (marked_in(&warning.message)?, warning.spans.first()?);
            let outermost = with_callers(span).last()?;
            let module = self
                .file_of(outermost)
                .and_then(|it| self.tree.module_at(it, outermost.line_start));
            let mut homes = self.marked.get(key).into_iter().flatten();
            let is_fine = self.cause_of(span).is_some()
                || id == self.unit.id
                    && module.is_none_or(|it| homes.any(|home| it.starts_with(home)));
            (!is_fine).then(|| (id.to_owned(), key.to_owned()))
        });
        misused.collect()
    }

    /// Returns the keys of the changes that an error points to.
    pub fn changes_in(&self, error: &Diagnostic) -> Vec<&str> {
        let spans = error.spans.iter().chain(error.children.iter().flat_map(|child| &child.spans));
        let keys = spans.filter_map(|span| match self.cause_of(span)? {
            Cause::Change(key) => Some(&**key),
            _ => None,
        });
        keys.collect()
    }

    pub fn blame<'a>(&self, errors: &'a [Diagnostic], locals: &[&'a Local]) -> Blame<'a> {
        let mut blame = Blame::default();
        for error in errors {
            let mut spans: Vec<_> = error.spans.iter().collect();
            spans.sort_by_key(|span| (!span.is_primary, span.byte_start));
            spans.extend(
                error
                    .children
                    .iter()
                    .flat_map(|child| &child.spans)
                    .filter(|it| it.suggested_replacement.is_none()),
            );
            let local_at = |span: &&DiagnosticSpan| match self.cause_of(span)? {
                Cause::Local(key) => locals.iter().copied().find(|local| local.key == *key),
                _ => None,
            };
            let primary = spans.first().and_then(local_at);
            let is_other = |local: &&Local| primary.is_none_or(|it| it.key != local.key);
            let others: Vec<_> = spans.iter().filter_map(local_at).filter(is_other).collect();
            let change = spans.iter().find_map(|span| match self.cause_of(span)? {
                Cause::Change(key) => Some(key.clone()),
                _ => None,
            });
            if primary.is_some() || !others.is_empty() {
                let in_game = error.spans.iter().filter(|span| self.cause_of(span).is_none());
                let is_cause = |span: &&DiagnosticSpan| {
                    span.label
                        .as_ref()
                        .is_some_and(|it| it.contains("moved") || it.contains("later"))
                };
                blame.objections.push(Objection {
                    code: code_of(error),
                    message: &error.message,
                    is_about_static: is_about_static(error),
                    row: in_game.filter(is_cause).map(|span| span.line_start).next(),
                    primary,
                    others,
                });
            } else if let Some(key) = change {
                blame.changes.push(key);
            } else {
                blame.has_other_errors = true;
            }
        }
        blame
    }
}

pub fn is_about_static(error: &Diagnostic) -> bool {
    let labels = error.spans.iter().filter_map(|span| span.label.as_ref());
    // A closure that may outlive what it borrows has the reason in a note.
    let notes = error.children.iter().map(|note| &note.message);
    labels
        .chain([&error.message])
        .chain(notes.filter(|_| code_of(error) == "E0373"))
        .any(|text| text.contains("'static") || text.contains("static lifetime"))
}

/// Returns the added `Debug` impls that the machine code in a library uses, by crate and key.
pub fn noticed_debug_impls(archive: &[u8]) -> Vec<(CrateId, String)> {
    let marker = format!("{DEBUG_MARKER} ");
    let found = objects_in(archive).flat_map(|object| {
        memchr::memmem::find_iter(object, &marker).filter_map(|at| {
            let mut words = object[at + marker.len()..].split(|&byte| byte == b' ');
            let mut word = || Some(String::from_utf8_lossy(words.next()?).into_owned());
            word().zip(word())
        })
    });
    found.collect()
}

/// Returns the paths of the statics in a library that can change.
pub fn mutable_statics(archive: &[u8]) -> Vec<String> {
    let mut paths = Vec::new();
    for object in objects_in(archive).flat_map(object::File::parse) {
        paths.extend(object.symbols().filter_map(|it| statics::path_of_state(&object, &it)));
    }
    paths
}

/// Returns the members of an archive, apart from the crate's metadata.
fn objects_in(archive: &[u8]) -> impl Iterator<Item = &[u8]> {
    let members = ArchiveFile::parse(archive).into_iter().flat_map(|it| it.members()).flatten();
    members.filter(|it| !it.name().starts_with(b"lib.rmeta")).flat_map(move |it| it.data(archive))
}
