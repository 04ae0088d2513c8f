//! Makes a patch for the running game from a new build of the workspace, unless that is unsafe.

mod bodies;
mod link;
mod notes;
mod safety;
mod symbols;
mod version;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use sideline_common::messages::edit::{Patch, Rejection};
use sideline_common::messages::library::undefined_symbol;
use sideline_common::messages::project::Project;
use sideline_common::system::scratch::Scratch;
use sideline_common::system::shown;

use self::bodies::{Baseline, NewBodies, Tools};
use self::link::{Linker, Method};
use self::safety::History;
use self::version::Version;
use crate::live::digest::hash_of_file;
use crate::outline::CrateId;
use crate::wrapper::{BuiltGame, Settings};

/// The code that a game's process has been given so far.
pub struct RunningCode {
    first: Version,
    /// `None` until an edit has been applied.
    edited: Option<Version>,
    history: History,
    baseline: Baseline,
    /// The tools that wait for the next bodies.
    tools: Option<Tools>,
    is_complete: bool,
    method: Method,
    /// The hash of each manifest, or `None` for one that does not exist.
    manifests: BTreeMap<PathBuf, Option<u64>>,
    project: Project,
    crate_folders: Vec<PathBuf>,
    /// The statics that are known to start again with each edit.
    unshared: BTreeSet<String>,
    /// The folders of the patches in use, oldest first, and how many patches have been made.
    folders: Vec<PathBuf>,
    patches: u64,
    scratch: Scratch,
    settings: Settings,
}

/// A patch that has not been applied yet.
pub struct Candidate {
    /// Its introduction is left for the caller to write.
    pub patch: Patch,
    /// What the user must know if it is applied.
    pub notes: Vec<String>,
    content: Content,
}

enum Content {
    Whole(Box<Whole>),
    Bodies(Box<NewBodies>),
}

struct Whole {
    game: BuiltGame,
    version: Version,
    baseline: Baseline,
    unshared: BTreeSet<String>,
    is_complete: bool,
    folder: PathBuf,
}

pub enum PatchFailure {
    /// It cannot be applied safely, for this reason.
    Refused(String),
    /// A file has been saved again since it was compiled.
    Outdated,
    Other(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for PatchFailure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl Candidate {
    /// Returns rustc's errors for the probe, or `None` if its row is in no function of the game.
    pub fn errors_of_probe(&self, id: u64) -> Option<&[String]> {
        self.whole()?.version.digest.probes.get(&id).map(Vec::as_slice)
    }

    /// Returns the game as it is with the patch, unless only bodies are new.
    pub fn game(&self) -> Option<&BuiltGame> {
        Some(&self.whole()?.game)
    }

    fn whole(&self) -> Option<&Whole> {
        match &self.content {
            Content::Whole(whole) => Some(whole),
            Content::Bodies(_) => None,
        }
    }
}

impl RunningCode {
    /// It must be called before the workspace is built again.
    pub fn new(
        game: &BuiltGame,
        manifests: &[PathBuf],
        settings: &Settings,
    ) -> anyhow::Result<Self> {
        let (first, mut history) = (Version::of(game)?, History::default());
        history.add(&first);
        let scratch = Scratch::create(&settings.folder.join("edits"))?;
        game.clone().keep_crates_in(scratch.path())?;
        Ok(Self {
            baseline: Baseline::new(game, &first, scratch.path(), HashMap::new())?,
            tools: None,
            is_complete: true,
            method: Method::of(game, settings)?,
            first,
            edited: None,
            history,
            manifests: manifests.iter().map(|it| (it.clone(), hash_of_file(it).ok())).collect(),
            project: game.project.clone(),
            crate_folders: game.crate_folders().collect(),
            unshared: BTreeSet::new(),
            folders: Vec::new(),
            patches: 0,
            scratch,
            settings: settings.clone(),
        })
    }

    fn last(&self) -> &Version {
        self.edited.as_ref().unwrap_or(&self.first)
    }

    /// Returns the files that the code was built from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.last().digest.inputs.keys().chain(self.manifests.keys()).map(PathBuf::as_path)
    }

    pub fn crate_folders(&self) -> &[PathBuf] {
        &self.crate_folders
    }

    /// Returns whether the source is as it was compiled, or why no edit can be applied any more.
    pub fn is_saved(&self) -> Result<bool, String> {
        match self.manifests.iter().find(|(file, hash)| hash_of_file(file).ok() != **hash) {
            Some((file, _)) => Err(format!("{} has changed", shown(file))),
            None => Ok(self.baseline.unsaved(self.last()).next().is_none()),
        }
    }

    /// Returns whether all that has been edited since the start has taken effect.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Returns whether some bodies have been compiled alone since the last whole build. Calls of these
    /// are slower, and the functions below them keep their old rows.
    pub fn has_loose_bodies(&self) -> bool {
        self.baseline.has_bodies()
    }

    /// Does ahead of time what the first patch would have to wait for.
    pub fn get_ready(&self) {
        let _ = self.linker_for(self.scratch.path()).support();
    }

    /// Starts the tools for the next bodies. It is quick once [`get_ready`](Self::get_ready) has run.
    pub fn warm_up(&mut self) {
        if self.tools.is_none() {
            let likely = self.baseline.likely_crate(self.last()).cloned();
            self.tools = likely.and_then(|id| self.start_tools(&id));
        }
    }

    fn start_tools(&mut self, id: &CrateId) -> Option<Tools> {
        let folder = self.new_folder().ok()?;
        self.baseline.start_tools(id, &self.linker_for(&folder)).ok()
    }

    fn linker_for<'a>(&'a self, folder: &'a Path) -> Linker<'a> {
        Linker { settings: &self.settings, method: &self.method, home: self.scratch.path(), folder }
    }

    fn new_folder(&mut self) -> std::io::Result<PathBuf> {
        self.patches += 1;
        let folder = self.scratch.path().join(self.patches.to_string());
        fs::create_dir(&folder).map(|()| folder)
    }

    /// Returns a patch without running cargo, if the edit is small enough for that.
    pub fn prepare_bodies(&mut self) -> Option<Candidate> {
        let bodies = self.baseline.new_bodies(self.last())?;
        let waiting = self.tools.take().filter(|tools| tools.crate_id == bodies.module.crate_id);
        let tools = waiting.or_else(|| self.start_tools(&bodies.module.crate_id))?;
        let tools_folder = tools.folder.clone();
        let library =
            self.baseline.compile(&bodies, tools, self.last(), &self.linker_for(&tools_folder))?;
        let frames = self.last().digest.functions.values().filter(|function| function.catches);
        let frames = frames.map(|function| function.signature.hash).collect();
        let patch =
            Patch { library, bodies: bodies.skeleton.functions, frames, ..Patch::default() };
        Some(Candidate { patch, notes: Vec::new(), content: Content::Bodies(bodies.into()) })
    }

    pub fn prepare(&mut self, mut game: BuiltGame) -> Result<Candidate, PatchFailure> {
        let mut version = Version::of(&game)?;
        if !version.is_saved() {
            return Err(PatchFailure::Outdated);
        }
        self.history.check(self.last(), &version).map_err(PatchFailure::Refused)?;
        for earlier in self.edited.iter().chain([&self.first]) {
            safety::check_futures(earlier, &version).map_err(PatchFailure::Refused)?;
        }
        let (folder, changed) = (self.new_folder()?, self.history.changed_values(&version));
        let (linked, finish_link) =
            self.linker_for(&folder).link(&game, &version, &changed, self.patches)?;
        version.writable = linked.writable;

        let mut notes = notes::between(self.last(), &version, &self.history);
        // An edit that is taken back needs no warning.
        let [before, after] =
            [self.last(), &version].map(|it| notes::between(&self.first, it, &self.history));
        notes.retain(|note| after.contains(note) || !before.contains(note));
        for name in linked.unshared.difference(&self.unshared) {
            notes.push(format!(
                "`{name}` is declared by a macro, and starts again with each edit until `:relaunch`."
            ));
        }
        game.keep_crates_in(&folder)?;
        // Another run of the command may have linked a newer executable.
        (game.project.aliases, game.project.symbols) =
            (Some(linked.alias_list), self.project.symbols.clone());
        self.keep_old_points(&mut game.project);
        let patch = safety::judge_loops(&self.first, self.last(), &version, linked.library);
        let mut baseline = Baseline::new(&game, &version, &folder, linked.aliases)?;
        baseline.follow(&self.baseline);
        let (unshared, is_complete) = (linked.unshared, after.is_empty());
        let whole = Whole { game, version, baseline, unshared, is_complete, folder };
        finish_link()?;
        Ok(Candidate { patch, notes, content: Content::Whole(whole.into()) })
    }

    /// Code that is still running may reach a point that the edit has removed.
    fn keep_old_points(&self, project: &mut Project) {
        let Some(stand_in) = project.points.first().cloned() else { return };
        for old in &self.project.points {
            if project.points.iter().all(|new| new.id != old.id) {
                let mut point = stand_in.clone();
                (point.id, point.place) = (old.id, old.place.clone());
                project.points.push(point);
            }
        }
    }

    /// Records that the game has applied the patch.
    pub fn accept(&mut self, candidate: Candidate) {
        let Whole { game, version, baseline, unshared, is_complete, folder } =
            match candidate.content {
                Content::Whole(whole) => *whole,
                Content::Bodies(mut bodies) => {
                    self.history.held.append(&mut bodies.held);
                    self.history.trait_objects.append(&mut bodies.trait_objects);
                    return self.baseline.accept(*bodies);
                }
            };
        self.history.add(&version);
        (self.baseline, self.tools, self.is_complete) = (baseline, None, is_complete);
        (self.edited, self.project, self.unshared) = (Some(version), game.project, unshared);
        self.folders.push(folder);
        // A line may still be being built for the version before. The libraries stay for backtraces.
        if let [.., unused, _, _] = &self.folders[..] {
            let files = fs::read_dir(unused).into_iter().flatten().flatten().map(|it| it.path());
            files
                .filter(|it| {
                    it.extension().is_none_or(|it| it != "so" && it != "dylib" && it != "dll")
                })
                .for_each(|it| _ = fs::remove_file(it));
        }
    }

    /// Records that the game has not applied the patch, and says why.
    pub fn reject(&mut self, candidate: &Candidate, rejection: &Rejection) -> String {
        // It may have been loaded, and later patches would then get its new statics.
        candidate.whole().inspect(|whole| self.history.add(&whole.version));
        match rejection {
            Rejection::Unloadable(cause) => match undefined_symbol(cause) {
                Some(symbol) => {
                    format!(
                        "the running game was not linked with `{:#}`",
                        rustc_demangle::demangle(symbol)
                    )
                }
                None => format!("the new code cannot be loaded ({cause})"),
            },
            Rejection::Loop(key) => format!(
                "the loop in `{}` is running, and its locals, the code that sets them up, or its ways out \
                 have changed (if a local is a closure, any closure or future that the loop makes counts; a \
                 `Box<dyn Fn>` avoids that)",
                self.history.function_of_loop(*key)
            ),
        }
    }
}
