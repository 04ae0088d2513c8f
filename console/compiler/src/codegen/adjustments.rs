//! Reads rustc's errors to decide how to generate a line differently.
//!
//! Only rustc knows which variables cannot persist, which ones the line moves, and which earlier
//! definitions it needs or cannot have. So a line is compiled optimistically, and is tried again
//! for as long as its errors lead to new [`Adjustments`].

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::endless::WRAPPER;
use super::generate::{Generated, Region};
use super::hoist::{LAYOUT_ROW, STATIC_ROW};
use crate::codegen::memory::{Definitions, Facts, Item, Kind, is_key};
use crate::codegen::rustc_json::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

/// The codes of the errors about two impls that cannot coexist.
const CONFLICTS: [&str; 5] = ["E0119", "E0184", "E0204", "E0592", "E0034"];

/// The codes of the errors about a place that cannot be changed or borrowed.
const ACCESS_ERRORS: [&str; 5] = ["E0500", "E0501", "E0594", "E0596", "E0793"];

/// The lint that reports an impl inside a body for a type from outside that body.
const INNER_IMPL: &str = "non_local_definitions";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Adjustments {
    /// For each of the line's variables, how many ways of storing it have failed.
    pub ways: BTreeMap<String, usize>,
    /// The line's variables that it moves or never initialises.
    pub moved: BTreeSet<String>,
    /// The line's variables that another variable still borrows at the end of the line.
    pub borrowed: BTreeSet<String>,
    /// Whether an index in one of the line's named places cannot be copied and stored.
    pub cannot_copy_keys: bool,
    /// For each earlier variable, how many ways of holding it have failed. See `keep::Hold`.
    pub holds: BTreeMap<String, usize>,
    /// The earlier variables whose types turned out to be impossible to write in source.
    pub unspeakable: BTreeSet<String>,
    /// The earlier variables whose former types no longer compile.
    pub outdated: BTreeSet<String>,
    /// The earlier items that no longer compile, by key, each with its error message.
    pub broken: BTreeMap<String, String>,
    /// The keys of the earlier traits and imports that the line needs in scope without naming them.
    pub traits: BTreeSet<String>,
    /// For each name that two glob imports provide, the path of the later import.
    pub preferred: BTreeMap<String, String>,
    /// What rustc has revealed about the items that the line reaches, by key.
    pub facts: BTreeMap<String, Facts>,
    /// Whether the line's body has an impl for a type from outside the body.
    pub has_inner_impls: bool,
    /// Whether another crate's macro writes such an impl, so that the line's text does not show
    /// what the impl contains.
    pub has_foreign_impls: bool,
    /// Whether rustc reads a file or an environment variable to compile the line.
    pub reads_outside: bool,
    /// The byte ranges of the typed text in which an iterator does not compile with a check around
    /// it.
    pub unwrappable: BTreeSet<(usize, usize)>,
    /// The numbers of the doubtful sites whose first guess was wrong.
    pub misjudged: BTreeSet<usize>,
    /// Whether the line compiles only if its sites are left as they were typed.
    pub has_inexact_sites: bool,
}

/// Makes one kind of adjustment. It gets an error, and the adjustments as they were before this
/// compilation.
type Step<'a> = dyn Fn(&mut Adjustments, &Error<'_>, &Adjustments) + 'a;

impl Adjustments {
    /// Adjusts to the errors of one compilation, and returns whether anything changed.
    ///
    /// Only the most basic kind of adjustment that applies is made, since the other errors may have
    /// the same cause.
    pub fn learn(
        &mut self,
        errors: &[Diagnostic],
        generated: &Generated,
        definitions: &Definitions,
    ) -> bool {
        // An error about a parameter goes away when the literals are compiled as they were written.
        let names_a_parameter = |text: &str| {
            text.split("`__sideline_")
                .skip(1)
                .any(|rest| rest.trim_start_matches(char::is_numeric).starts_with('`'))
        };
        let errors = errors.iter().filter(|error| {
            error.level == DiagnosticLevel::Error && !names_a_parameter(&error.message)
        });
        let errors: Vec<Error<'_>> = errors.map(|error| Error::new(error, generated)).collect();
        // A mistake in an item also causes an error in the statement of its layout. So those
        // statements are blamed only if nothing else fails.
        let has_only_those = errors.iter().all(|error| error.row(LAYOUT_ROW).is_some());
        let steps: [&Step<'_>; 11] = [
            &Self::learn_outdated,
            &|this, error, _| this.learn_facts(error, has_only_those),
            &|this, error, _| this.learn_scope(error, definitions),
            &|this, error, _| this.learn_broken(error, generated),
            &|this, error, _| this.learn_unwrappable(error, generated),
            &|this, error, _| this.learn_misjudged(error, generated),
            &Self::learn_unkeepable,
            &Self::learn_holds,
            &Self::learn_moved,
            &|this, _, _| {
                this.cannot_copy_keys |= generated.effects.kept.keys().any(|name| is_key(name))
            },
            &|this, error, _| {
                let is_of_access = error.is_of_borrows() || ACCESS_ERRORS.contains(&error.code);
                this.has_inexact_sites |= is_of_access && generated.sites.is_exact;
            },
        ];
        let before = self.clone();
        steps.into_iter().any(|step| {
            errors.iter().for_each(|error| step(self, error, &before));
            *self != before
        })
    }

    /// Records the files that a compilation has read besides its own source, and returns whether
    /// anything changed.
    pub fn learn_inputs(&mut self, files: &[PathBuf], generated: &Generated) -> bool {
        let before = self.clone();
        self.reads_outside |= generated.is_reusable;
        let is_known = |file: &&PathBuf| generated.items().any(|it| it.facts.files.contains(*file));
        let unknown: Vec<&PathBuf> = files.iter().filter(|file| !is_known(file)).collect();
        // rustc does not tell which item has read a file. A new file most likely belongs to a new
        // item.
        let (own, earlier): (Vec<_>, Vec<_>) = generated
            .items()
            .filter(|item| item.is_opaque && !unknown.is_empty())
            .partition(|item| generated.hoisted.contains(&item.key));
        for item in if own.is_empty() { earlier } else { own } {
            self.facts_of(item).files.extend(unknown.iter().copied().cloned());
        }
        *self != before
    }

    fn facts_of(&mut self, item: &Item) -> &mut Facts {
        self.facts.entry(item.key.clone()).or_default()
    }

    fn learn_outdated(&mut self, error: &Error<'_>, _: &Self) {
        // A type mismatch in the line has a note that points at the former type, but it is the
        // line's own mistake. So notes count only for conflicting impls.
        let is_conflict = CONFLICTS.contains(&error.code);
        for (region, _) in error.regions.iter().filter(|(_, is_primary)| *is_primary || is_conflict)
        {
            if let Region::Former(name) = region {
                self.outdated.insert(name.clone());
            }
        }
    }

    fn learn_facts(&mut self, error: &Error<'_>, is_all_of_layouts: bool) {
        let number = |row: &str| row.split(',').next()?.parse::<usize>().ok();
        match (error.code, error.item()) {
            (INNER_IMPL, Some(item)) => self.facts_of(item).has_inner_impls = true,
            (INNER_IMPL, None) => {
                self.has_inner_impls = true;
                let mut primary = error.diagnostic.spans.iter().filter(|span| span.is_primary);
                self.has_foreign_impls |= primary.any(|span| span.file_name != error.file);
            }
            ("E0492", Some(item)) if let Some(number) = error.row(STATIC_ROW).and_then(number) => {
                self.facts_of(item).stateful.insert(number);
            }
            (_, Some(item)) if is_all_of_layouts => self.facts_of(item).cannot_state_layouts = true,
            _ => {}
        }
    }

    fn learn_scope(&mut self, error: &Error<'_>, definitions: &Definitions) {
        let notes = &error.diagnostic.children;
        if ["E0659", "ambiguous_glob_imports"].contains(&error.code) {
            let rows = notes.iter().flat_map(|note| &note.spans).filter_map(|span| {
                let path =
                    span.text.first()?.text.trim().strip_prefix("use ")?.strip_suffix("*;")?;
                Some((span.byte_start, path))
            });
            if let Some((name, (_, path))) =
                error.diagnostic.message.split('`').nth(1).zip(rows.max())
            {
                self.preferred.insert(name.into(), path.into());
            }
        } else if error.code == "E0599" {
            // rustc names the trait that is not in scope, but by its real name and not by an alias.
            let suggestions = notes
                .iter()
                .flat_map(|note| &note.spans)
                .filter_map(|span| span.suggested_replacement.as_deref());
            let said = notes.iter().map(|note| &*note.message).chain(suggestions);
            let words: BTreeSet<&str> = said
                .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
                .collect();
            let is_named = |title: &str| {
                title
                    .split(" as ")
                    .next()
                    .and_then(|path| path.rsplit([':', ' ']).next())
                    .is_some_and(|name| {
                        name.starts_with(char::is_uppercase) && words.contains(name)
                    })
            };
            let traits = definitions.iter().filter(|item| {
                matches!(item.kind, Kind::Import | Kind::Type)
                    && !item.title.starts_with("struct")
                    && is_named(&item.title)
            });
            self.traits.extend(traits.map(|item| item.key.clone()));
        }
    }

    fn learn_broken(&mut self, error: &Error<'_>, generated: &Generated) {
        // When two impls conflict, the earlier one is dropped.
        let is_conflict = CONFLICTS.contains(&error.code);
        let regions = error.regions.iter().filter(|(_, is_primary)| *is_primary || is_conflict);
        let earlier = regions.filter_map(|(region, _)| match region {
            Region::Item(item)
                if !generated.hoisted.contains(&item.key)
                    && (!is_conflict || item.kind == Kind::Impl) =>
            {
                Some(&item.key)
            }
            Region::Import(key) => Some(key),
            _ => None,
        });
        self.broken
            .extend(earlier.take(1).map(|key| (key.clone(), error.diagnostic.message.clone())));
        for (region, _) in
            error.regions.iter().filter(|(_, is_primary)| *is_primary && !error.is_of_borrows())
        {
            if let Region::Take(name) = region {
                self.unspeakable.insert(name.clone());
            }
        }
    }

    /// Notes where an iterator's wrapper does not compile, so that the line's other wrappers can
    /// stay.
    fn learn_unwrappable(&mut self, error: &Error<'_>, generated: &Generated) {
        // A parameter may be the real cause. The next attempt has none.
        if generated.shape.as_ref().is_some_and(|shape| !shape.parameters.is_empty()) {
            return;
        }
        let spans = error.diagnostic.spans.iter();
        for span in spans.filter(|span| span.is_primary && span.file_name == error.file) {
            let range = span.byte_start as usize..span.byte_end as usize;
            let (before, text) =
                (generated.file.get(..range.start), generated.file.get(range.clone()));
            if before.is_some_and(|before| before.ends_with(WRAPPER))
                || text.is_some_and(|text| text.starts_with(WRAPPER))
            {
                self.unwrappable.extend(generated.typed_range(range).map(|it| (it.start, it.end)));
            }
        }
    }

    /// Notes a doubtful site that must be mutable, or that cannot be.
    fn learn_misjudged(&mut self, error: &Error<'_>, generated: &Generated) {
        let primary = error.diagnostic.spans.iter().find(|span| span.is_primary);
        let mut calls = std::iter::successors(primary, |span| Some(&span.expansion.as_ref()?.span));
        let typed = calls.find_map(|span| {
            let range = span.byte_start as usize..span.byte_end as usize;
            generated.typed_range(range).filter(|_| span.file_name == error.file)
        });
        let Some(typed) = typed.filter(|_| matches!(error.code, "E0596" | "E0594")) else { return };
        // An error about a pattern is at the binding, which is in no site.
        let sites = generated.sites.doubtful.iter();
        let at_start = sites
            .clone()
            .filter(|(_, range, _)| range.start == typed.start)
            .max_by_key(|it| it.1.end);
        let of_pattern = || {
            sites
                .filter(|(.., is_mutable)| !is_mutable)
                .min_by_key(|it| it.1.start.abs_diff(typed.start))
        };
        self.misjudged.extend(at_start.or_else(of_pattern).map(|site| site.0));
    }

    fn learn_unkeepable(&mut self, error: &Error<'_>, before: &Self) {
        if !error.is_of_a_move() {
            error.kept().for_each(|name| {
                _ = self
                    .ways
                    .insert(name.clone(), before.ways.get(name).map_or(1, |failed| failed + 1))
            });
        }
    }

    fn learn_holds(&mut self, error: &Error<'_>, before: &Self) {
        for (region, _) in error.regions.iter().filter(|_| error.is_of_borrows()) {
            if let Region::Take(name) | Region::PutBack(name) = region {
                self.holds.insert(name.clone(), before.holds.get(name).map_or(1, |_| 2));
            }
        }
    }

    fn learn_moved(&mut self, error: &Error<'_>, _: &Self) {
        let names = if error.code == "E0505" { &mut self.borrowed } else { &mut self.moved };
        names.extend(error.kept().cloned());
    }
}

struct Error<'a> {
    diagnostic: &'a Diagnostic,
    code: &'a str,
    /// The name of the line's file.
    file: String,
    /// The regions that the error points into, each with whether a primary span points there.
    regions: Vec<(&'a Region, bool)>,
}

impl<'a> Error<'a> {
    fn new(diagnostic: &'a Diagnostic, generated: &'a Generated) -> Self {
        let file = format!("{}.rs", generated.stem());
        let region = |span: &DiagnosticSpan| {
            let mut calls =
                std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
            calls.find_map(|span| {
                let holds = |(range, _): &&(Range<usize>, Region)| {
                    span.file_name == file && range.contains(&(span.byte_start as usize))
                };
                generated.regions.iter().find(holds).map(|(_, region)| region)
            })
        };
        let own = diagnostic.spans.iter().filter_map(|span| Some((region(span)?, span.is_primary)));
        let of_notes = diagnostic
            .children
            .iter()
            .flat_map(|note| &note.spans)
            .filter(|span| span.suggested_replacement.is_none());
        let regions = own.chain(of_notes.filter_map(|span| Some((region(span)?, false)))).collect();
        Self {
            diagnostic,
            code: diagnostic.code.as_ref().map_or("", |code| &code.code),
            file,
            regions,
        }
    }

    /// Returns the persistent item that the error is in.
    fn item(&self) -> Option<&'a Arc<Item>> {
        let in_item = |(region, _): &(&'a Region, bool)| match region {
            Region::Item(item) => Some(item),
            _ => None,
        };
        self.regions.iter().filter(|(_, is_primary)| *is_primary).find_map(in_item)
    }

    /// If the error is in a line of source that begins with `start`, or in a macro that such a line
    /// calls, returns the rest of that line.
    fn row(&self, start: &str) -> Option<&'a str> {
        let primary = self.diagnostic.spans.iter().find(|span| span.is_primary);
        let mut calls = std::iter::successors(primary, |span| Some(&span.expansion.as_ref()?.span));
        calls.find_map(|span| span.text.first()?.text.strip_prefix(start))
    }

    fn kept(&self) -> impl Iterator<Item = &'a String> {
        self.regions.iter().filter_map(|(region, _)| match region {
            Region::Keep(name) => Some(name),
            _ => None,
        })
    }

    fn is_of_a_move(&self) -> bool {
        ["E0381", "E0382", "E0505"].contains(&self.code)
    }

    fn is_of_borrows(&self) -> bool {
        is_of_borrows(self.diagnostic)
    }
}

/// Whether the error is about moves or lifetimes, which making a variable persist can cause.
pub fn is_of_borrows(error: &Diagnostic) -> bool {
    const CODES: [&str; 12] = [
        "E0373", "E0381", "E0382", "E0499", "E0502", "E0503", "E0505", "E0506", "E0507", "E0521",
        "E0597", "E0716",
    ];
    match &error.code {
        Some(code) => CODES.contains(&&*code.code),
        None => error.message.contains("lifetime") || error.message.contains("escape"),
    }
}

#[cfg(test)]
mod tests;
