//! Compiles a crate's mirror, and takes changes back until rustc accepts it and the game's code
//! means what it did.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::bail;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::attempts::Stage;
use super::findings::{self, Findings};
use super::live_parts::LiveParts;
use super::unit::{INVOCATION, OBJECTIONS, OUTLINE, Unit};
use crate::live;
use crate::open::{self, Openings, views};
use crate::outline::resolve::Outlines;
use crate::outline::{CrateId, Outline};
use crate::points::lending::{Verdict, Verdicts};
use crate::points::{self, Found, Point};
use crate::rustc::folder::MirrorFolder;
use crate::rustc::invocation::Invocation;
use crate::rustc::messages::{self, Diagnostic};
use crate::source::edits::{Cause, Edit, Edited};
use crate::source::mentions;
use crate::source::tree::SourceTree;

const DECISIONS: &str = "decisions.json";

/// The function through which the real binary starts the game's.
pub const ENTRY: &str = "__sideline_main";

/// What earlier attempts have shown. It is kept for the next build, which then needs only one.
#[derive(Default, Serialize, Deserialize)]
struct Decisions {
    left_out: BTreeSet<String>,
    locals: Verdicts,
}

pub struct Mirror<'a> {
    unit: &'a Unit,
    tree: SourceTree,
    openings: Openings,
    /// The edits that even the original needs, because its dependencies have been opened.
    foreign_globs: Vec<Edit>,
    points: Vec<Point>,
    live: LiveParts,
    stage: Stage,
    /// This crate's outline, and those of the workspace's crates below it.
    pub outlines: Outlines,
    folders: Vec<(CrateId, PathBuf)>,
    folder: MirrorFolder,
    decisions: Decisions,
    /// The changes that are left out of this build only.
    objected: BTreeSet<String>,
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
            ..Outline::default()
        };
        outline.survey.reads_input = tree.files.iter().any(|file| mentions(&file.text, "stdin"));
        let sets_logger =
            |text: &str| text.contains("set_logger") || text.contains("set_boxed_logger");
        outline.sets_logger = tree.files.iter().any(|file| sets_logger(&file.text));
        let mut openings = open::open(&tree, &cfg, &mut outline);
        openings.edits.extend(views::add_views(&tree, &mut outline));
        let may_use_main = unit.is_binary() && outlines.values().all(|it| it.sites.is_empty());
        outline.all_macros = live::declaring_macros(&tree, &outlines);
        let probed = Vec::from_iter(unit.probes.iter().map(|probe| probe.row.clone()));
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
        let live = LiveParts::of(unit, (&tree, &cfg), &outlines, (&points, &probes));
        let folder =
            MirrorFolder::create(unit.folder.join("mirror"), &tree.files, &unit.workspace)?;
        let decisions = unit.read(DECISIONS).unwrap_or_default();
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

    /// Returns whether the crate was built. If not, rustc's errors have been passed on to cargo.
    /// `on_artifact` gets rustc's announcements of finished files.
    pub fn compile(
        &mut self,
        invocation: Invocation,
        on_artifact: &mut dyn FnMut(&str, &Outlines),
    ) -> anyhow::Result<bool> {
        let (unit, mut has_checked_original) = (self.unit, false);
        let invocation = (self.in_mirror(invocation).replacing("--cap-lints", "allow"))
            .with("--force-warn", "deprecated")
            .with_crate("__sideline", unit.settings.agent_crate("sideline_hooks"));
        unit.write(INVOCATION, &invocation)?;
        loop {
            let (edited, is_settling) = (self.write()?, self.stage == Stage::Settling);
            let findings =
                Findings { tree: &self.tree, edited: &edited, unit, marked: &self.openings.marked };
            let mut is_accepted = false;
            let outcome =
                messages::run(&mut self.command(&invocation)?, |announcement, warnings| {
                    let is_faithful =
                        findings.misused(warnings).iter().all(|(id, _)| *id != unit.id);
                    is_accepted = is_settling && announcement.contains(r#""emit":"metadata""#);
                    if is_faithful && !is_settling {
                        on_artifact(announcement, &self.outlines);
                    }
                    is_faithful && !is_accepted
                })?;
            let (own, others): (Vec<_>, Vec<_>) =
                findings.misused(&outcome.warnings).into_iter().partition(|(id, _)| *id == unit.id);
            if (outcome.is_success || is_accepted) && outcome.errors.is_empty() && own.is_empty() {
                if !is_settling {
                    return self.finish(&others).map(|()| true);
                }
                self.stage = Stage::Settled;
                continue;
            }

            let loops = self.loop_changes();
            let is_in_loop = |error: &Diagnostic| {
                findings.changes_in(error).iter().any(|key| loops.iter().any(|it| it == key))
            };
            let has_failed_probe = self.live.note_errors(&outcome.errors, &findings);
            let is_plain = |error: &&Diagnostic| {
                self.stage != Stage::Settled && !is_in_loop(error) && !has_failed_probe
            };
            let errors = Vec::from_iter(outcome.errors.iter().filter(is_plain).cloned());
            let locals = Vec::from_iter(self.points.iter().flat_map(|point| &point.locals));
            let mut blame = findings.blame(&errors, &locals);
            // The points call the overlay's code, so their errors may only follow from its own.
            if blame.changes.iter().any(|key| key == points::OVERLAY) {
                blame.changes.retain(|key| self.points.iter().all(|point| point.key != *key));
            }
            if self.stage == Stage::Settled && !has_failed_probe {
                let named = outcome.errors.iter().flat_map(|error| findings.changes_in(error));
                blame
                    .changes
                    .extend(named.filter(|key| loops.iter().any(|it| it == key)).map(String::from));
            }
            let known = self.decisions.left_out.len();
            self.decisions
                .left_out
                .extend(own.into_iter().map(|(_, key)| key).chain(blame.changes));
            let has_learned = self.decisions.locals.learn(&blame.objections, &locals)
                || self.decisions.left_out.len() > known
                || has_failed_probe;
            if !others.is_empty() && !has_learned {
                self.object_to(&others)?;
                bail!("a private member hides a public one; the build starts again without it");
            }
            if (blame.has_other_errors && others.is_empty() || !has_learned)
                && !std::mem::replace(&mut has_checked_original, true)
                && let Some(report) = self.errors_of_original()?
            {
                eprint!("{report}");
                return Ok(false);
            }
            match self.stage {
                _ if has_learned => {}
                Stage::Hopeful if !loops.is_empty() => self.stage = Stage::Settling,
                Stage::Settled if !loops.is_empty() => self.decisions.left_out.extend(loops),
                Stage::Settled => self.stage = Stage::Hopeful,
                _ => {
                    if !self.retreat(&outcome.errors) {
                        eprint!("{}", outcome.report);
                        return Ok(false);
                    }
                }
            }
        }
    }

    /// Records a build that rustc has accepted. `misused` are the changes of other crates that it
    /// has shown to be unfaithful.
    fn finish(&mut self, misused: &[(CrateId, String)]) -> anyhow::Result<()> {
        let unit = self.unit;
        self.object_to(misused)?;
        // A probe may print a type by the `Debug` that the mirror has added.
        if unit.probes.is_empty() {
            self.object_to(&findings::noticed_debug_impls(&unit.library("rlib")))?;
        }
        unit.write(DECISIONS, &self.decisions)?;
        let inputs = unit.correct_dep_info(&self.folder, self.live.has_probes())?;
        let decided = (&self.left_out(), &self.decisions.locals);
        self.live.record(unit, (&self.tree, inputs), (&self.points, &self.openings), decided)
    }

    /// Returns the keys of the changes that make main loops into closures in the next attempt.
    fn loop_changes(&self) -> Vec<String> {
        let left_out = self.left_out();
        let loops = self.points.iter().filter_map(|point| point.switched_loop(&left_out));
        loops.map(|main_loop| main_loop.change.clone()).collect()
    }

    fn left_out(&self) -> BTreeSet<String> {
        let loops = self.points.iter().flat_map(|point| &point.main_loop);
        let waiting = loops.filter(|_| self.stage == Stage::Settling).map(|it| it.change.clone());
        (&self.decisions.left_out | &self.objected).into_iter().chain(waiting).collect()
    }

    fn in_mirror(&self, invocation: Invocation) -> Invocation {
        let input = invocation.input().map(|it| match it.is_absolute() {
            true => self.folder.path_of(it),
            false => it.to_owned(),
        });
        (invocation.replacing("", input.unwrap_or_default().display()))
            .with("--remap-path-prefix", format!("{}=/", self.folder.0.display()))
    }

    fn command(&self, invocation: &Invocation) -> std::io::Result<Command> {
        let mut command = self.unit.command(invocation, "mirror")?;
        command.current_dir(self.folder.path_of(&self.unit.workspace));
        Ok(command)
    }

    /// Writes the files and the outline for the next attempt.
    fn write(&mut self) -> anyhow::Result<Vec<Edited>> {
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

    fn object_to(&self, changes: &[(CrateId, String)]) -> anyhow::Result<()> {
        changes.iter().try_for_each(|(id, key)| match self.folders.iter().find(|it| it.0 == *id) {
            Some((_, folder)) => self.unit.object(folder, key),
            None => Ok(()),
        })
    }

    /// Checks the crate as it was written, so that the user's own errors are shown as cargo would.
    fn errors_of_original(&self) -> anyhow::Result<Option<String>> {
        let (unit, folder) = (self.unit, self.unit.folder.join("check"));
        self.write_files(self.foreign_globs.iter())?;
        let check = (self.in_mirror(unit.invocation.clone()).replacing("--emit", "metadata"))
            .replacing("--out-dir", folder.display())
            .without("-C", "incremental")
            .with("-C", format!("incremental={}", folder.display()));
        let outcome = messages::run(&mut self.command(&check)?, |_, _| true)?;
        Ok((!outcome.is_success).then_some(outcome.report))
    }

    /// Takes back more and more, after errors that point to no edit. Returns false if nothing is
    /// left. Apart from the first step, this holds for one build only.
    fn retreat(&mut self, errors: &[Diagnostic]) -> bool {
        let live = self.live.edits();
        let all =
            self.openings.edits.iter().chain(live.iter().flatten()).filter_map(|edit| match &edit
                .cause
            {
                Cause::Change(key) => Some(key),
                _ => None,
            });
        let open: BTreeSet<_> = all
            .filter(|key| !self.decisions.left_out.contains(*key) && !self.objected.contains(*key))
            .cloned()
            .collect();
        let quoted = errors.iter().flat_map(|error| error.message.split('`').skip(1).step_by(2));
        let quoted: BTreeSet<_> = quoted.flat_map(|name| name.rsplit(':').next()).collect();
        let is_named =
            |key: &&String| key.rsplit([':', '.']).next().is_some_and(|it| quoted.contains(it));
        let named: Vec<_> = open.iter().filter(is_named).cloned().collect();
        if !named.is_empty() {
            self.decisions.left_out.extend(named);
            return true;
        }
        let locals = || self.points.iter().flat_map(|point| &point.locals);
        let verdicts = &mut self.decisions.locals;
        let owned: Vec<_> = locals().filter(|it| *verdicts.of(it) == Verdict::Owned).collect();
        if errors.iter().any(findings::is_about_static) && !owned.is_empty() {
            owned.into_iter().for_each(|local| _ = verdicts.set(local, Verdict::Borrowing));
            return true;
        }
        let known = self.objected.len();
        let of_macros = open.iter().filter(|key| key.contains('!') || key.contains('#')).cloned();
        self.objected.extend(of_macros);
        if self.objected.len() == known && !errors.is_empty() {
            self.objected.extend(open);
        }
        self.objected.len() > known && !errors.is_empty()
    }
}
