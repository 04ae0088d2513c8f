//! Has a line report each place in the game just before it may change it, so that it can be undone.
//!
//! Only rustc knows whether a method changes its receiver. So a doubtful place is first written in a
//! way that can only be read, and rustc's error then shows that it is a site.

use std::collections::BTreeSet;
use std::ops::Range;

use sideline_common::messages::line::{Site, Write};
use syn::visit::{self, Visit};

use super::Adjustments;
use super::edits::{Edits, Layer};
use super::rewrite::Rewritten;
use super::tokens::Placed;
use crate::game::{GameInfo, Home};

const PLACES: &str = "crate::__sideline_runtime::places";

#[derive(Clone)]
pub struct Candidate {
    pub range: Range<usize>,
    pub root: Root,
    pub usage: Use,
    pub write: Write,
    pub has_calls: bool,
    /// Whether its text leads to the same place when it is evaluated again.
    pub is_stable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    /// The exposed name with this index.
    Name(usize),
    /// `self`.
    Receiver,
    /// A static, or a name of the console's.
    Outside,
}

#[derive(Clone)]
pub enum Use {
    /// It is the left side of the assignment in this range.
    Assigned(Range<usize>),
    Borrowed,
    Doubtful {
        is_likely: bool,
        is_interior: bool,
    },
}

#[derive(Clone, Default)]
pub struct Sites {
    pub written: Vec<(usize, Site)>,
    /// The number and the range of each doubtful place, and whether it is taken to be written.
    pub doubtful: Vec<(usize, Range<usize>, bool)>,
    /// The statements that report whole names before the line starts.
    pub notes: String,
    /// Whether any place in the typed text is wrapped.
    pub is_exact: bool,
}

impl Sites {
    /// Returns what tells two builds of one text apart.
    pub fn numbers(&self) -> impl std::fmt::Debug + use<> {
        let doubtful = Vec::from_iter(self.doubtful.iter().map(|it| (it.0, it.2)));
        (Vec::from_iter(self.written.iter().map(|it| it.0)), doubtful)
    }
}

pub struct Marker<'a> {
    pub source: &'a str,
    pub tokens: &'a [Placed],
    pub statements: &'a [syn::Stmt],
    pub rewritten: &'a Rewritten,
    pub game: &'a GameInfo,
    pub adjustments: &'a Adjustments,
}

impl Marker<'_> {
    /// Without `edits`, the line's text stays as it is, and it reports all names that it may change.
    pub fn mark(&self, mut edits: Option<&mut Edits>) -> Sites {
        let (mut sites, candidates) = (Sites::default(), &self.rewritten.sites);
        let mut wholes =
            BTreeSet::from_iter(self.rewritten.in_macros.iter().map(|&at| Root::Name(at)));
        let mut bound = Bindings::default();
        self.statements.iter().for_each(|statement| bound.visit_stmt(statement));
        for (number, Candidate { range, root, usage, write, has_calls, is_stable }) in
            candidates.iter().enumerate()
        {
            let (is_mutable, is_interior) = match *usage {
                Use::Doubtful { is_likely, is_interior } => {
                    (is_likely != self.adjustments.misjudged.contains(&number), is_interior)
                }
                _ => (true, false),
            };
            let Some(edits) = edits.as_deref_mut() else {
                wholes.insert(*root);
                continue;
            };
            sites.is_exact = true;
            if matches!(usage, Use::Doubtful { .. }) {
                sites.doubtful.push((number, range.clone(), is_mutable));
            }
            let mut wrap =
                |before: &str, after| edits.wrap(range.clone(), Layer::Site, before, after);
            // A name that is lent is a copy, whose address says nothing.
            let is_lent = matches!(root, Root::Name(at) if self.rewritten.lent.contains(at));
            if !is_mutable && (!is_interior || is_lent) {
                wrap("__sideline_same!(*&", ")");
            }
            if is_lent || !is_mutable && !is_interior {
                wholes.extend((is_mutable || is_interior).then_some(*root));
                continue;
            }
            let (note, borrow) = if is_mutable { ("note_mut", "&mut ") } else { ("note", "&") };
            wrap(
                &format!("__sideline_same!(*{PLACES}::{note}(__sideline_site!({number}), {borrow}"),
                "))",
            );
            let is_own = |(at, name): &(usize, String)| {
                let mut inside = self.tokens.iter().filter(|it| range.contains(&it.range.start));
                !range.contains(at) && inside.any(|it| it.word() == Some(name))
            };
            let mut is_repeatable = false;
            if let Use::Assigned(whole) = usage
                && *is_stable
                && (*has_calls || *root == Root::Outside)
                && !bound.0.iter().any(is_own)
            {
                edits.wrap(whole.clone(), Layer::Site, &format!("{PLACES}::assigned("), ")");
                is_repeatable = true;
            }
            let (root, text) = (self.local_of(*root), self.source[range.clone()].into());
            sites.written.push((number, Site { root, text, is_repeatable, write: *write }));
        }
        for (number, root) in (candidates.len()..).zip(wholes) {
            let (text, place) = match root {
                Root::Name(at) if self.game.names[at].home != Home::Console => {
                    let name = &self.game.names[at];
                    (name.name.clone(), name.place(&format!("r#{}", name.name)))
                }
                Root::Receiver => ("self".into(), "*self".into()),
                _ => continue,
            };
            // `world` is only a reference to the state.
            let star = if place.starts_with("__sideline_whole") { "*" } else { "" };
            sites.notes += &format!("{PLACES}::note(__sideline_site!({number}), &{star}{place}); ");
            let root = self.local_of(root);
            sites
                .written
                .push((number, Site { root, text, is_repeatable: false, write: Write::Any }));
        }
        sites
    }

    fn local_of(&self, root: Root) -> Option<String> {
        match root {
            Root::Name(at) if matches!(self.game.names[at].home, Home::Local(_)) => {
                Some(self.game.names[at].name.clone())
            }
            Root::Outside => None,
            _ => Some("self".into()),
        }
    }
}

/// The variables that the line declares, each with its offset.
#[derive(Default)]
struct Bindings(Vec<(usize, String)>);

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.0.push((pattern.ident.span().byte_range().start, pattern.ident.to_string()));
        visit::visit_pat_ident(self, pattern);
    }
}
