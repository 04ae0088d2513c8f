//! Takes a snapshot of each place that a running line reports, and compares them when it has ended.

#![expect(unsafe_code, reason = "it reads the places that a line reports")]

use std::collections::{BTreeMap, BTreeSet};

use sideline_api::runtime::places::{Place, Report};
use sideline_api::runtime::short_type_name;
use sideline_common::messages::line::{Site, Write};
use sideline_common::messages::schema::{Kind, Owner};

use super::change::Change;
use super::diff::{Diff, ROOM, Stop, Tuned};
use super::locate::Search;
use super::path::links_to;
use super::remote::Remote;
use crate::live::link::Line;
use crate::live::reflect::{Names, Reader, Snapshot, Value};
use crate::live::run::reflection::Root;

/// How many values may be looked at to find a line's places, and what each place counts for besides.
/// After that, all of a root is copied at once.
const PATIENCE: usize = 2_000_000;
const COST_OF_PLACE: usize = 200;

/// The position of a root, and the positions of the parts that lead from there to a place.
type Path = (usize, Vec<usize>);

pub enum Entry {
    Change(Box<Change>),
    Remote(Remote),
}

/// All that a line has changed.
#[derive(Default)]
pub struct Record {
    pub entries: Vec<Entry>,
    pub tuned: Vec<Tuned>,
    /// Each names something that cannot be taken back, and says why.
    pub lost: BTreeSet<String>,
}

/// A place that the line may be changing.
struct Open {
    /// `None` if the line only adds to the end of a sequence.
    before: Option<Snapshot>,
    len: usize,
    /// Where it is, if it is behind a pointer that the snapshot does not have.
    address: Option<usize>,
    text: String,
}

pub struct Recorder<'a> {
    line: &'a Line,
    scope_version: u64,
    roots: &'a [Root],
    names: &'a dyn Names,
    /// None of these is inside another.
    open: BTreeMap<Path, Open>,
    /// The assignment that is about to be done to a place outside the roots.
    remote: Option<(Remote, Place)>,
    patience: usize,
    room: [usize; 2],
    /// The roots that have had too many places, and the ones of which nothing can be taken back.
    crowded: BTreeSet<usize>,
    spoiled: BTreeSet<&'static str>,
    record: Record,
}

impl<'a> Recorder<'a> {
    pub fn new(
        line: &'a Line,
        scope_version: u64,
        roots: &'a [Root],
        names: &'a dyn Names,
    ) -> Self {
        let (open, remote, crowded, spoiled, record) = Default::default();
        Self {
            line,
            scope_version,
            roots,
            names,
            open,
            remote,
            patience: PATIENCE,
            room: [ROOM; 2],
            crowded,
            spoiled,
            record,
        }
    }

    pub fn observe(&mut self, report: Report) {
        let pending = self.remote.take();
        match report {
            Report::Reached(id, number, place)
                if id == self.line.code.check_id && place.size > 0 =>
            {
                let sites = &self.line.built.sites;
                if let Some((_, site)) = sites.iter().find(|(known, _)| *known == number)
                    && !self.watch(site, place)
                {
                    self.note_outside(site, place);
                }
            }
            Report::Assigned if let Some((mut remote, place)) = pending => {
                // SAFETY: the assignment has just been done, and its temporaries are alive.
                unsafe { remote.after(place) };
                let (literals, place) = (remote.literals(), remote.text.clone());
                self.record.tuned.extend(literals.map(|literals| Tuned { place, literals }));
                self.record.entries.push(Entry::Remote(remote));
            }
            _ => {}
        }
    }

    pub fn finish(mut self) -> Record {
        std::mem::take(&mut self.open).into_iter().for_each(|(path, open)| self.close(&path, open));
        let is_spoiled = |entry: &Entry| matches!(entry, Entry::Change(it) if self.spoiled.contains(it.root.name));
        self.record.entries.retain(|entry| !is_spoiled(entry));
        self.record
    }

    fn note_outside(&mut self, site: &Site, place: Place) {
        let version = self.line.built.uses_scope.then_some(self.scope_version);
        let may_add = site.is_repeatable && self.record.entries.len() < PATIENCE / COST_OF_PLACE;
        // SAFETY: the place is being reported.
        self.remote = may_add
            .then(|| unsafe { Remote::before(place, &site.text, version) })
            .flatten()
            .map(|it| (it, place));
        if self.remote.is_none() {
            let kind = short_type_name(place.type_name);
            self.record
                .lost
                .insert(format!("`{}` is a `{kind}` that the console cannot copy", site.text));
        }
    }

    /// Returns false if no root leads to the place.
    fn watch(&mut self, site: &Site, place: Place) -> bool {
        let Some(at) = self.roots.iter().position(|root| Some(root.name) == site.root.as_deref())
        else {
            return false;
        };
        let root = &self.roots[at];
        let Some((schema, index)) = &root.layout else { return false };
        let is_open = |positions: &[usize]| {
            self.open.get(&(at, positions.into())).is_some_and(|it| it.before.is_some())
        };
        if is_open(&[]) {
            return true;
        }
        let reader = Reader::new(schema, false);
        let value = root.value(&reader, *index);
        let mut wanted = place.address.addr()..place.address.addr() + place.size;
        if place
            .type_name
            .strip_prefix('&')
            .is_some_and(|it| it.trim_start_matches("mut ") == root.type_name)
            || self.patience == 0
        {
            wanted = value.span();
        }
        let mut search = Search::new(wanted, &is_open, self.patience.max(1));
        let is_found = search.run(value);
        let Search { mut positions, patience, has_passed_open, .. } = search;
        self.crowded.extend((self.patience == 0).then_some(at));
        self.patience = patience.saturating_sub(COST_OF_PLACE);
        if !is_found && patience == 0 {
            return self.watch(site, place);
        } else if !is_found || is_open(&positions) {
            return is_found || has_passed_open && !site.is_repeatable;
        }
        let Some(links) = links_to(value, &positions) else { return false };
        let mut value = links.last().map_or(value, |link| link.2.1);
        // A method works on what is behind a reference or a lock.
        let known = positions.len();
        while let Some(inner) =
            value.inner().filter(|_| site.write != Write::Assignment && is_borrowing(value))
        {
            positions.push(0);
            value = inner;
        }
        if is_open(&positions) {
            return true;
        } else if site.write != Write::Assignment && is_hidden(value) {
            return false;
        }
        let is_appending = site.write == Write::Appending
            && place.type_name.starts_with("alloc::vec::Vec<")
            && matches!(value.kind.kind, Kind::Vector(_))
            && self.crowded.is_empty();
        let (address, path) =
            ((positions.len() > known).then(|| value.span().start), (at, positions));
        if is_appending && self.open.contains_key(&path) {
            return true;
        }
        let overlaps = |other: &Path| {
            other.0 == at && (other.1.starts_with(&path.1) || path.1.starts_with(&other.1))
        };
        let around = self.open.range(..&path).next_back().map(|it| it.0).filter(|it| overlaps(it));
        let inside = self.open.range(&path..).map(|it| it.0).take_while(|it| overlaps(it));
        let (len, ended) = (value.len(), Vec::from_iter(around.into_iter().chain(inside).cloned()));
        let fits = value.kind.size <= self.room[0];
        let before = (!is_appending && fits).then(|| Snapshot::of(schema, value, self.room[0]));
        drop(reader);
        for path in ended {
            self.open.remove(&path).into_iter().for_each(|open| self.close(&path, open));
        }
        self.room[0] = self.room[0].saturating_sub(before.as_ref().map_or(0, |it| it.bytes));
        if !is_appending && before.as_ref().is_none_or(|it| it.is_cut) {
            self.spoiled.insert(root.name);
            self.record.lost.insert(format!("`{}` is too large to be copied", site.text));
            return true;
        }
        self.open.insert(path, Open { before, len, address, text: site.text.clone() });
        true
    }

    fn close(&mut self, (at, positions): &Path, Open { before, len, address, text }: Open) {
        let (root, Record { entries, tuned, lost }) = (&self.roots[*at], &mut self.record);
        let Some(schema) = &root.layout else { return };
        let reader = &Reader::new(&schema.0, false);
        let whole = root.value(reader, schema.1);
        let found = links_to(whole, positions)
            .map(|links| (links.last().map_or(whole, |it| it.2.1), links));
        let Some((value, links)) =
            found.filter(|(it, _)| address.is_none_or(|address| address == it.span().start))
        else {
            lost.insert(format!(
                "`{text}` is a reference that has been changed, or is still in use"
            ));
            return;
        };
        let (changes, unwatched, names, room) = (Vec::new(), Vec::new(), self.names, self.room[1]);
        let mut diff = Diff {
            root,
            schema,
            names,
            links,
            sealed: None,
            room,
            changes,
            tuned: Vec::new(),
            unwatched,
        };
        let compared = match &before {
            Some(before) => diff.compare(before.get(reader, 0), value),
            None if value.len() > len => {
                diff.splice([(value, 0..0), (value, len..value.len())], len)
            }
            None => Ok(()),
        };
        if self.crowded.contains(at) && !diff.unwatched.is_empty() {
            self.spoiled.insert(root.name);
        }
        if let Err(Stop::Lost(reason)) = compared {
            lost.insert(reason);
            return;
        }
        lost.extend(
            diff.unwatched
                .iter()
                .map(|place| format!("`{place}` is too large to be watched, and may have changed")),
        );
        self.room[1] = diff.room;
        tuned.append(&mut diff.tuned);
        entries.extend(diff.changes.into_iter().map(|it| Entry::Change(it.into())));
    }
}

/// Returns whether it leads to something that a snapshot of it would not have.
fn is_borrowing(value: Value<'_>) -> bool {
    matches!(value.kind.kind, Kind::Cell { .. })
        || matches!(value.kind.kind, Kind::Pointer { owner, .. } if owner != Owner::Boxed)
}

/// Returns whether a method of it would change things that no comparison shows.
fn is_hidden(value: Value<'_>) -> bool {
    match &value.kind.kind {
        Kind::Struct(fields) if fields.iter().all(|it| !it.is_public) => {
            value.kind.has_drop && !value.kind.has_links
                || matches!(&fields[..], [only] if is_hidden(value.field(only)))
        }
        Kind::Slice { owner, .. } => *owner != Owner::Boxed,
        kind => matches!(kind, Kind::Atomic(_) | Kind::Address | Kind::Opaque | Kind::Cell { .. }),
    }
}
