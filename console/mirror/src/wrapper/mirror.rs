//! A crate's mirror: all its edits, which of them are left out, and the files for the next attempt.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::findings;
use super::live_parts::LiveParts;
use super::unit::{OBJECTIONS, OUTLINE, Unit};
use crate::live;
use crate::open::{self, Openings, views};
use crate::outline::resolve::Outlines;
use crate::outline::{CrateId, Outline};
use crate::points::lending::Verdicts;
use crate::points::{self, Found, Point};
use crate::rustc::folder::MirrorFolder;
use crate::rustc::invocation::Invocation;
use crate::rustc::messages;
use crate::source::edits::{Cause, Edit, Edited};
use crate::source::mentions;
use crate::source::tree::SourceTree;

const DECISIONS: &str = "decisions.json";

/// The function through which the real binary starts the game's.
pub const ENTRY: &str = "__sideline_main";

/// What earlier attempts have shown. It is kept for the next build, which then needs only one.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Decisions {
    pub(super) left_out: BTreeSet<String>,
    pub(super) locals: Verdicts,
    /// The paths of the statics that only the machine code has shown.
    macro_statics: BTreeSet<String>,
}

/// An error inside the closure of a main loop may come from a local that is lent too freely, or from
/// the closure itself. So the locals are then settled with the loops as they were written.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// The loops are closures. In most builds, this is the only stage.
    Hopeful,
    /// The loops are as they were written, and rustc is stopped once it has accepted the code.
    Settling,
    /// The loops are closures again, and any error is theirs.
    Settled,
}

pub struct Mirror<'a> {
    pub(super) unit: &'a Unit,
    pub(super) tree: SourceTree,
    pub(super) openings: Openings,
    /// The edits that even the original needs, because its dependencies have been opened.
    foreign_globs: Vec<Edit>,
    pub(super) points: Vec<Point>,
    pub(super) live: LiveParts,
    pub(super) stage: Stage,
    /// This crate's outline, and those of the workspace's crates below it.
    pub outlines: Outlines,
    folders: Vec<(CrateId, PathBuf)>,
    folder: MirrorFolder,
    pub(super) decisions: Decisions,
    /// The changes that are left out of this build only.
    pub(super) objected: BTreeSet<String>,
}

impl<'a> Mirror<'a> {
    pub fn of(unit: &'a Unit) -> anyhow::Result<Self> {
        let (cfg, (mut outlines, mut folders)) = (unit.cfg()?, unit.dependencies());
        let root = unit.workspace.join(unit.invocation.input().unwrap_or("".as_ref()));
        let tree = SourceTree::load(&root, &cfg, &|name| env::var(name).ok());
        let mut hash = Xxh3::new();
        tree.files.iter().for_each(|file| hash.update(file.text.as_bytes()));
        let mut outline = Outline {
            id: unit.id.clone(),
            name: unit.name().into(),
            source_hash: hash.digest(),
            imports_from_root: unit.invocation.value("--edition").is_none_or(|it| it == "2015"),
            externs: unit.invocation.externs(),
            files: tree.files.iter().map(|file| file.path.clone()).collect(),
            ..Outline::default()
        };
        outline.survey.reads_input = tree.files.iter().any(|file| mentions(&file.text, "stdin"));
        let sets_logger =
            |text: &str| text.contains("set_logger") || text.contains("set_boxed_logger");
        outline.sets_logger = tree.files.iter().any(|file| sets_logger(&file.text));
        let mut openings = open::open(&tree, &cfg, &mut outline);
        openings.edits.extend(views::add_views(&tree, &mut outline));
        let may_use_main = unit.is_binary() && outlines.values().all(|it| it.sites.is_empty());
        live::list_macros(&tree, &outlines, &mut outline);
        let probed = Vec::from_iter(unit.probes.iter().filter_map(|probe| probe.row().cloned()));
        let wishes = (&*unit.settings.rows, &*probed, may_use_main);
        let Found { points, probes } =
            points::find(&tree, &cfg, wishes, (&mut outline, &unit.workspace));

        open::open_inner(&tree, &cfg, &points::inner_items(&points), &unit.id, &mut openings);
        openings.edits.extend(points::hide_input(&tree, &outline));

        let listed = fs::read_to_string(unit.folder.join(OBJECTIONS))?;
        let start = format!("{} ", outline.source_hash);
        let objected =
            listed.lines().filter_map(|row| Some(row.strip_prefix(&start)?.into())).collect();
        outlines.insert(unit.id.clone(), outline);
        folders.push((unit.id.clone(), unit.folder.clone()));
        let [own_globs, foreign_globs] = views::redirect_globs(&tree, &unit.id, &outlines);
        openings.edits.extend(own_globs.into_iter().chain(foreign_globs.clone()));
        let decisions: Decisions = unit.read(DECISIONS).unwrap_or_default();
        let known = (&outlines, &decisions.macro_statics);
        let live = LiveParts::of(unit, (&tree, &cfg), known, (&points, &probes));
        let folder =
            MirrorFolder::create(unit.folder.join("mirror"), &tree.files, &unit.workspace)?;
        Ok(Self {
            unit,
            tree,
            openings,
            foreign_globs,
            points,
            live,
            stage: Stage::Hopeful,
            outlines,
            folders,
            folder,
            decisions,
            objected,
        })
    }

    /// Records a build that rustc has accepted. `misused` are the changes of other crates that it
    /// has shown to be unfaithful.
    pub(super) fn finish(&mut self, misused: &[(CrateId, String)]) -> anyhow::Result<()> {
        let unit = self.unit;
        self.object_to(misused)?;
        let library = fs::read(unit.library("rlib")).unwrap_or_default();
        // A probe may print a type by the `Debug` that the mirror has added.
        if unit.probes.is_empty() {
            self.object_to(&findings::noticed_debug_impls(&library))?;
        }
        let known = self.decisions.macro_statics.len();
        let found = findings::mutable_statics(&library).into_iter();
        self.decisions.macro_statics.extend(found.filter(|it| self.live.is_of_inner_macro(it)));
        if self.decisions.macro_statics.len() > known {
            // The key names no change. It only has the crate built again.
            unit.object(&unit.folder, "statics of macros")?;
        }
        unit.write(DECISIONS, &self.decisions)?;
        let inputs = unit.correct_dep_info(&self.folder, self.live.has_probes())?;
        let decided = (&self.left_out(), &self.decisions.locals);
        self.live.record(unit, (&self.tree, inputs), (&self.points, &self.openings), decided)
    }

    /// Returns the keys of the changes that make main loops into closures in the next attempt.
    pub(super) fn loop_changes(&self) -> Vec<String> {
        let left_out = self.left_out();
        let loops = self.points.iter().filter_map(|point| point.switched_loop(&left_out));
        loops.map(|main_loop| main_loop.change.clone()).collect()
    }

    fn left_out(&self) -> BTreeSet<String> {
        let loops = self.points.iter().flat_map(|point| &point.main_loop);
        let waiting = loops.filter(|_| self.stage == Stage::Settling).map(|it| it.change.clone());
        (&self.decisions.left_out | &self.objected).into_iter().chain(waiting).collect()
    }

    pub(super) fn in_mirror(&self, invocation: Invocation) -> Invocation {
        let input = invocation.input().map(|it| match it.is_absolute() {
            true => self.folder.path_of(it),
            false => it.to_owned(),
        });
        let remaps = self
            .folder
            .roots()
            .map(|(mirror, root)| format!("{}={}", mirror.display(), root.display()));
        let invocation = invocation.replacing("", input.unwrap_or_default().display());
        remaps.fold(invocation, |all, remap| all.with("--remap-path-prefix", remap))
    }

    pub(super) fn command(&self, invocation: &Invocation) -> std::io::Result<Command> {
        let mut command = self.unit.command(invocation, "mirror")?;
        command.current_dir(self.folder.path_of(&self.unit.workspace));
        Ok(command)
    }

    /// Writes the files and the outline for the next attempt.
    pub(super) fn write(&mut self) -> anyhow::Result<Vec<Edited>> {
        let left_out = self.left_out();
        let outline = self.outlines.get_mut(&self.unit.id).expect("it was added");
        let decided = (&left_out, &self.decisions.locals);
        let mut added = points::write(&self.points, &self.tree, decided, outline);
        self.unit.write(OUTLINE, outline)?;
        added.extend(self.tree.included.iter().map(|it| {
            let path = format!("{:?}", self.folder.path_of(&it.path));
            Edit::replace(it.file, it.argument.clone(), path, &Cause::Required)
        }));
        added.extend(self.tree.quoted_sources().into_iter().map(|it| {
            Edit::replace(it.file, it.argument, format!("{:?}", it.path), &Cause::Required)
        }));
        if let Some(root) = self.tree.files.first().filter(|_| self.unit.is_binary()) {
            let entry = format!(
                "\n#[doc(hidden)] pub fn {ENTRY}() -> impl ::std::process::Termination {{ main() }}"
            );
            added.push(Edit::insert(0, root.text.len(), entry, &Cause::Required));
        }
        let is_wanted =
            |edit: &&Edit| !matches!(&edit.cause, Cause::Change(key) if left_out.contains(key));
        let [before, after] = self.live.edits();
        // An attribute must come before the visibility that is put at the same offset.
        self.write_files(
            before.iter().chain(&self.openings.edits).chain(&added).chain(&after).filter(is_wanted),
        )
    }

    fn write_files<'e>(
        &self,
        edits: impl Iterator<Item = &'e Edit>,
    ) -> anyhow::Result<Vec<Edited>> {
        let mut by_file = vec![Vec::new(); self.tree.files.len()];
        edits.for_each(|edit| by_file[edit.file].push(edit));
        let files = self.tree.files.iter().zip(by_file).map(|(file, edits)| {
            let edited = Edited::new(&file.text, edits);
            fs::write(self.folder.path_of(&file.path), &edited.text)?;
            Ok(edited)
        });
        files.collect()
    }

    pub(super) fn object_to(&self, changes: &[(CrateId, String)]) -> anyhow::Result<()> {
        changes.iter().try_for_each(|(id, key)| match self.folders.iter().find(|it| it.0 == *id) {
            Some((_, folder)) => self.unit.object(folder, key),
            None => Ok(()),
        })
    }

    /// Checks the crate as it was written, so that the user's own errors are shown as cargo would.
    pub(super) fn errors_of_original(&self) -> anyhow::Result<Option<String>> {
        let (unit, folder) = (self.unit, self.unit.folder.join("check"));
        self.write_files(self.foreign_globs.iter())?;
        let check = (self.in_mirror(unit.invocation.clone()).replacing("--emit", "metadata"))
            .replacing("--out-dir", folder.display())
            .without("-C", "incremental")
            .with("-C", format!("incremental={}", folder.display()));
        let outcome = messages::run(&mut self.command(&check)?, |_, _| true)?;
        Ok((!outcome.is_success).then_some(outcome.report))
    }
}
