//! The parts of a mirror that serve editing the running game: its switches, probes and digest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::findings::Findings;
use super::unit::{DIGEST, Unit};
use crate::live::digest::{Fact, Layout, LayoutKind, Words, hash_of, hash_of_file};
use crate::live::{Context, Hashes, Inventory, statics};
use crate::open::Openings;
use crate::outline::resolve::Outlines;
use crate::points::lending::Verdicts;
use crate::points::{ENGINE_MODULE, Point};
use crate::rustc::messages::Diagnostic;
use crate::source::FileId;
use crate::source::cfg::Cfg;
use crate::source::edits::{Cause, Edit};
use crate::source::tree::SourceTree;

/// The file with the hashes of the functions and of the included files, in the last build that was not
/// an edit.
const ORIGINALS: &str = "originals.json";

/// The file with the default values in the calls of macros, in that same build.
const DEFAULTS: &str = "defaults.json";

/// The file with the hashes of the files that the last build has included.
const INCLUDED: &str = "included.json";

type Files = BTreeMap<PathBuf, u64>;

pub struct LiveParts {
    inventory: Inventory,
    /// Each probe in this crate, with its id.
    probes: Vec<(u64, Edit)>,
}

impl LiveParts {
    pub fn of(
        unit: &Unit,
        (tree, cfg): (&SourceTree, &Cfg),
        (outlines, macro_statics): (&Outlines, &Words),
        (points, probes): (&[Point], &[(usize, FileId, usize)]),
    ) -> Self {
        let originals: Option<(Hashes, Files)> =
            unit.is_edit.then(|| unit.read(ORIGINALS).unwrap_or_default());
        let included = unit.is_edit.then(|| unit.read::<Files>(INCLUDED)).flatten();
        let included = included.unwrap_or_default().into_keys();
        let changed_files = (included.filter_map(|it| Some((it.clone(), hash_of_file(&it).ok()?))))
            .filter(|(file, hash)| {
                originals.as_ref().is_some_and(|it| it.1.get(file) != Some(hash))
            })
            .collect();
        let outline = &outlines[&unit.id];
        let context = Context {
            tree,
            cfg,
            outlines,
            outline,
            points,
            probes: &unit.probes,
            macro_statics,
            originals: originals.as_ref().map(|it| &it.0),
            first_defaults: unit.is_edit.then(|| unit.read(DEFAULTS)).flatten().unwrap_or_default(),
            changed_files,
        };
        let is_dyn_optional = unit.invocation.value("--edition").is_none_or(|it| it < "2021");
        let mut inventory = Inventory::of(&context, is_dyn_optional);
        // A build script can set options that decide which fields a struct has.
        inventory.digest.layouts.insert("the set of `cfg` options".into(), unread(hash_of(cfg)));
        inventory.digest.statics.insert(format!("{}::{ENGINE_MODULE}", unit.name()), None);
        let in_rows = Vec::from_iter(unit.probes.iter().filter(|it| it.row().is_some()));
        let of_constants = std::mem::take(&mut inventory.probes);
        let probes = probes.iter().map(|&(position, file, at)| {
            let probe = in_rows[position];
            inventory.digest.probes.insert(probe.id, Vec::new());
            (probe.id, Edit::insert(file, at, &probe.statement, &Cause::Change(probe.change())))
        });
        Self { probes: probes.chain(of_constants).collect(), inventory }
    }

    /// Returns whether the source does not show the static with this path, and a function may have it.
    pub fn is_of_inner_macro(&self, path: &str) -> bool {
        let digest = &self.inventory.digest;
        digest.static_around(path).is_none()
            && digest.functions.values().any(|it| statics::is_inside(path, &it.name))
    }

    pub fn has_probes(&self) -> bool {
        !self.inventory.digest.probes.is_empty()
    }

    /// Returns the edits that go before all others, and those that go after them.
    pub fn edits(&self) -> [Vec<Edit>; 2] {
        let [before, mut after] = self.inventory.edits.clone();
        after.extend(self.probes.iter().map(|(_, edit)| edit.clone()));
        [before, after]
    }

    /// Leaves out each probe that has an error, and returns whether there was any.
    pub fn note_errors(&mut self, errors: &[Diagnostic], findings: &Findings<'_>) -> bool {
        let known = self.probes.len();
        self.probes.retain(|(id, edit)| {
            let is_own = |key: &&str| edit.cause == Cause::Change((*key).into());
            let own = errors.iter().filter(|error| findings.changes_in(error).iter().any(is_own));
            let messages = Vec::from_iter(own.map(|error| error.message.clone()));
            let is_fine = messages.is_empty();
            self.inventory.digest.probes.insert(*id, messages);
            is_fine
        });
        self.probes.len() < known
    }

    /// Writes the digest of a finished build. `inputs` are all the files that rustc has read.
    pub fn record(
        &mut self,
        unit: &Unit,
        (tree, mut inputs): (&SourceTree, BTreeMap<PathBuf, u64>),
        (points, openings): (&[Point], &Openings),
        (left_out, verdicts): (&BTreeSet<String>, &Verdicts),
    ) -> anyhow::Result<()> {
        self.inventory.settle(points, left_out, verdicts);
        let digest = &mut self.inventory.digest;
        let sources =
            tree.files.iter().filter(|it| it.path.extension().is_some_and(|it| it == "rs"));
        // A file may have been saved again since it was copied.
        inputs.extend(sources.map(|file| (file.path.clone(), xxh3_64(file.text.as_bytes()))));
        let read = BTreeSet::from_iter(tree.sections.iter().map(|it| &tree.files[it.file].path));
        for (file, hash) in &inputs {
            if !read.contains(file) && file.extension().is_some_and(|it| it == "rs") {
                digest.layouts.insert(format!("the file {}", file.display()), unread(*hash));
            }
        }
        (digest.inputs, digest.workspace) = (inputs, unit.workspace.clone());
        digest.marked = openings.marked.clone();
        let unopened = left_out.iter().filter(|key| openings.marked.contains_key(*key));
        digest.unopened =
            unopened.flat_map(|key| key.rsplit([':', '.']).next()).map(String::from).collect();
        let mut included = digest.inputs.clone();
        included.retain(|file, _| file.extension().is_none_or(|it| it != "rs"));
        unit.write(INCLUDED, &included)?;
        if !unit.is_edit {
            unit.write(DEFAULTS, &self.inventory.defaults)?;
            unit.write(ORIGINALS, &(&self.inventory.hashes, included))?;
        }
        unit.write(DIGEST, digest)
    }
}

/// Stands for something that the mirror cannot look into, and that must therefore not change.
fn unread(hash: u64) -> Layout {
    Layout { fact: Fact { hash, ..Fact::default() }, kind: LayoutKind::Written }
}
