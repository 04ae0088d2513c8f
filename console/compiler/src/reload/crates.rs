//! Builds and loads a crate, unless what it is made from is unchanged.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use sideline_common::messages::GameEnd;
use sideline_common::messages::library::{Library, LibraryId};
use sideline_common::messages::reply::Status;
use walkdir::WalkDir;

use super::Problem;
use super::problem_in;
use super::problem_of;
use crate::build::disk_cache::DiskCache;
use crate::build::loading;
use crate::build::toolset::Toolset;
use crate::codegen::Generated;
use crate::game::GameInfo;
use crate::game::obstacle::Obstacle;
use crate::rustc::Artifact;
use crate::rustc::diagnostics::{Diagnostic, Translator};
use crate::rustc::{CompiledCrate, CrateJob, Deadline, Dependency, Failure};
use crate::system::key::Key;

/// A crate's files, each with its text. The first is the crate root.
pub type Sources = Vec<(PathBuf, String)>;

/// A job, and the files that its diagnostics are about.
pub type Attempt = (CrateJob, Vec<Generated>);

pub(super) enum CrateFailure {
    Problem(Problem),
    Cancelled,
}

impl From<Problem> for CrateFailure {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl From<Obstacle> for CrateFailure {
    fn from(obstacle: Obstacle) -> Self {
        Problem { status: Status::Refused, message: obstacle.to_string(), diagnostics: Vec::new() }
            .into()
    }
}

/// A crate that is loaded into the game.
pub struct LoadedCrate {
    name: String,
    identity: Key,
    /// Whether the crate is a plugin or a script. It is `None` if the crate has neither.
    is_plugin: Option<bool>,
    /// What is needed to compile a crate that depends on this one.
    artifact: Artifact,
    dependencies: Vec<Rc<LoadedCrate>>,
    /// The files that rustc read besides the sources, each with its hash at that time.
    extras: Vec<(PathBuf, Option<Key>)>,
}

impl LoadedCrate {
    /// Returns the library if the crate is of the requested kind, which is a plugin or a script.
    pub fn library(&self, is_plugin: bool) -> Option<LibraryId> {
        (self.is_plugin == Some(is_plugin)).then(|| self.identity.to_number())
    }
}

pub(super) struct CratePlan<'a> {
    pub sources: &'a Sources,
    /// The job, without the parts that depend on the sources.
    pub job: CrateJob,
    /// The dependencies, each with the name by which this crate knows it.
    pub dependencies: Vec<(String, Rc<LoadedCrate>)>,
    /// Completes the job, giving one or more attempts. If the last attempt fails, its errors are
    /// reported.
    pub prepare: &'a dyn Fn(&CrateJob) -> Result<Vec<Attempt>, Problem>,
    /// Whether an unoptimised build may run until the optimised one is ready.
    pub may_hurry: bool,
}

/// What it takes to optimise a crate that is running unoptimised.
struct Unoptimised {
    root: PathBuf,
    key: Key,
    job: CrateJob,
    dependencies: Vec<(String, Rc<LoadedCrate>)>,
}

pub(super) struct Crates {
    pub game: Arc<GameInfo>,
    pub toolset: Toolset,
    /// Whether the present scan is for a save, whose author wants to see the result soon.
    pub is_for_save: bool,
    /// The warnings of everything that was built since this list was last emptied.
    pub warnings: Vec<Diagnostic>,
    cache: Option<DiskCache>,
    runtime: Arc<dyn GameEnd>,
    /// The latest good build of each crate, by root file. An edit that does not compile does not
    /// replace the build that is running.
    latest: HashMap<PathBuf, (Key, Rc<LoadedCrate>)>,
    /// The loaded libraries by identity, each with whether it is a plugin. None is loaded twice,
    /// because a second copy would have statics of its own.
    loaded: HashMap<Key, Option<bool>>,
    unoptimised: Vec<Unoptimised>,
}

impl Crates {
    pub fn new(game: Arc<GameInfo>, runtime: Arc<dyn GameEnd>) -> Self {
        Self {
            toolset: Toolset::new(game.clone(), 0),
            is_for_save: false,
            cache: DiskCache::of(&game),
            game,
            warnings: Vec::new(),
            runtime,
            latest: HashMap::new(),
            loaded: HashMap::new(),
            unoptimised: Vec::new(),
        }
    }

    pub fn build(
        &mut self,
        plan: &CratePlan<'_>,
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<Rc<LoadedCrate>, CrateFailure> {
        let (root, key) = (&plan.sources[0].0, self.key_of(plan));
        if let Some((_, loaded)) = self.latest.get(root).filter(|(latest, _)| *latest == key)
            && loaded.extras.iter().all(|(file, was)| fingerprint(file) == *was)
        {
            return Ok(loaded.clone());
        }
        // A failure is not remembered: its cause may be a file that is missing.
        let loaded = self.build_anew(plan, key, is_cancelled)?;
        self.latest.insert(root.clone(), (key, loaded.clone()));
        Ok(loaded)
    }

    fn key_of(&self, plan: &CratePlan<'_>) -> Key {
        let record = self.game.record;
        let options = (&plan.job, record.codegen("opt-level"), record.codegen("overflow-checks"));
        let key = self.game.identity.with(format!("{options:?}"));
        let key = plan.sources.iter().fold(key, |key, (file, text)| {
            key.with(file.as_os_str().as_encoded_bytes()).with(text)
        });
        plan.dependencies
            .iter()
            .fold(key, |key, (name, loaded)| key.with(name).with(loaded.identity.to_bytes()))
    }

    fn build_anew(
        &mut self,
        plan: &CratePlan<'_>,
        key: Key,
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<Rc<LoadedCrate>, CrateFailure> {
        self.toolset.folder()?;
        if let Some(artifact) = self.cache.as_ref().and_then(|cache| cache.get(key)) {
            return self.load(plan, artifact, Vec::new());
        }
        let root = &plan.sources[0].0;
        let hurries = plan.may_hurry && self.latest.contains_key(root);
        let quick = CrateJob { identity: Some(Key::fresh()), is_quick: true, ..plan.job.clone() };
        let (mut compiled, mut attempt) =
            self.compile(plan, if hurries { &quick } else { &plan.job }, is_cancelled)?;
        // The second build would have statics of its own, or might read something else.
        let is_repeatable = compiled.files_read.is_empty() && !compiled.reads_environment;
        if hurries && !(compiled.artifact.is_stateless && is_repeatable) {
            (compiled, attempt) = self.compile(plan, &plan.job, is_cancelled)?;
        }
        let (job, files) = attempt;
        // A plugin is compiled from its original files, so rustc may have seen a newer text than
        // the one in the key.
        if plan.job.generated.is_empty()
            && plan.sources.iter().any(|(file, text)| read(file).ok().as_ref() != Some(text))
        {
            return Err(CrateFailure::Cancelled);
        }
        let CompiledCrate { artifact, files_read, reads_environment } = compiled;
        self.warnings.extend(Translator::translate_in_files(
            &files,
            &self.game,
            &artifact.warnings,
        ));
        let extras = files_read
            .into_iter()
            .filter(|file| plan.sources.iter().all(|(source, _)| source != file));
        let extras: Vec<_> = extras.map(|file| (file.clone(), fingerprint(&file))).collect();
        if job.is_quick {
            let loaded = self.load(plan, artifact, extras)?;
            let (job, dependencies) =
                (CrateJob { is_quick: false, ..job }, plan.dependencies.clone());
            self.unoptimised.retain(|earlier| earlier.root != *root);
            self.unoptimised.push(Unoptimised { root: root.clone(), key, job, dependencies });
            return Ok(loaded);
        }
        if let Some(cache) = self.cache.as_mut().filter(|_| extras.is_empty() && !reads_environment)
        {
            // A failure to save only costs one more build at the next start.
            let _ = cache.put(key, &artifact);
        }
        self.load(plan, artifact, extras)
    }

    /// Optimises the next crate that runs unoptimised. Returns its two libraries, or `None` if there is
    /// none or this was cancelled. A crate that fails stays as it is.
    pub fn optimise(&mut self, is_cancelled: &mut dyn FnMut() -> bool) -> Option<[LibraryId; 2]> {
        loop {
            let next = self.unoptimised.pop()?;
            let Some((_, quick)) =
                self.latest.get(&next.root).filter(|it| it.0 == next.key).cloned()
            else {
                continue;
            };
            let (sources, dependencies) =
                (&vec![(next.root.clone(), String::new())], next.dependencies.clone());
            let plan = CratePlan {
                sources,
                job: next.job.clone(),
                dependencies,
                prepare: &|_| Ok(Vec::new()),
                may_hurry: false,
            };
            let deadline = &mut Deadline::new(is_cancelled);
            match self.toolset.compile_crate(&plan.job, &all_dependencies(&plan), deadline) {
                Err(Failure::Cancelled) => {
                    self.unoptimised.push(next);
                    return None;
                }
                Err(_) => {}
                Ok(CompiledCrate { artifact, .. }) => {
                    let _ = self.cache.as_mut().map(|cache| cache.put(next.key, &artifact));
                    let Ok(optimised) = self.load(&plan, artifact, Vec::new()) else { continue };
                    self.latest.insert(next.root, (next.key, optimised.clone()));
                    return Some([quick, optimised].map(|it| it.identity.to_number()));
                }
            }
        }
    }

    /// Returns the build, with the attempt that has given it.
    fn compile(
        &mut self,
        plan: &CratePlan<'_>,
        job: &CrateJob,
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<(CompiledCrate, Attempt), CrateFailure> {
        let dependencies = all_dependencies(plan);
        let mut diagnostics = Vec::new();
        for (job, files) in (plan.prepare)(job)? {
            match self.toolset.compile_crate(&job, &dependencies, &mut Deadline::new(is_cancelled))
            {
                Ok(compiled) => return Ok((compiled, (job, files))),
                Err(Failure::Errors(errors)) => {
                    diagnostics = Translator::translate_in_files(&files, &self.game, &errors)
                }
                Err(Failure::Cancelled) => return Err(CrateFailure::Cancelled),
                Err(Failure::Obstacle(slow @ Obstacle::CompileTimeout(_))) => {
                    return Err(problem_in(&plan.sources[0].0, slow).into());
                }
                Err(Failure::Obstacle(obstacle)) => return Err(obstacle.into()),
            }
        }
        Err(problem_of(diagnostics).into())
    }

    #[expect(unsafe_code, reason = "it knows where its builds come from")]
    fn load(
        &mut self,
        plan: &CratePlan<'_>,
        artifact: Artifact,
        extras: Vec<(PathBuf, Option<Key>)>,
    ) -> Result<Rc<LoadedCrate>, CrateFailure> {
        let identity = Key::default().with(&artifact.library).with(&artifact.metadata);
        if !self.loaded.contains_key(&identity) {
            let library = Library {
                id: identity.to_number(),
                file: loading::new_file_in(self.toolset.folder()?),
                is_shared: plan.job.is_library,
                line: None,
            };
            // SAFETY: rustc has just built it for this game, or it was in the cache, with a valid
            // checksum, under a key that includes the game's identity.
            let exports = match unsafe {
                loading::load((&self.game, &*self.runtime), library, &artifact.library)
            } {
                Err(full @ Obstacle::TooManyLibraries { .. }) => return Err(full.into()),
                loaded => loaded.map_err(|obstacle| problem_in(&plan.sources[0].0, obstacle))?,
            };
            self.loaded.insert(identity, exports.is_plugin);
        }
        Ok(Rc::new(LoadedCrate {
            name: plan.job.name.clone(),
            identity,
            is_plugin: self.loaded[&identity],
            artifact,
            dependencies: plan.dependencies.iter().map(|(_, loaded)| loaded.clone()).collect(),
            extras,
        }))
    }
}

fn all_dependencies<'a>(plan: &'a CratePlan<'_>) -> Vec<Dependency<'a>> {
    let mut all: Vec<(Option<&str>, &LoadedCrate)> =
        plan.dependencies.iter().map(|(name, loaded)| (Some(&**name), &**loaded)).collect();
    let mut done = 0;
    while let Some(&(_, loaded)) = all.get(done) {
        for indirect in &loaded.dependencies {
            if all.iter().all(|(_, known)| known.identity != indirect.identity) {
                all.push((None, indirect));
            }
        }
        done += 1;
    }
    all.into_iter()
        .map(|(known_as, loaded)| Dependency {
            known_as,
            name: &loaded.name,
            artifact: &loaded.artifact,
        })
        .collect()
}

fn fingerprint(file: &Path) -> Option<Key> {
    fs::read(file).ok().map(|bytes| Key::default().with(bytes))
}

fn read(file: &Path) -> Result<String, Problem> {
    fs::read_to_string(file).map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => {
            problem_in(file, "it is not UTF-8; save it in that encoding")
        }
        _ => problem_in(file, format!("it cannot be read ({error})")),
    })
}

/// Reads the crate root, and every other `.rs` file below `folder`.
pub(super) fn read_sources(root: &Path, folder: Option<&Path>) -> Result<Sources, Problem> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !name.starts_with(['.', '#']) && !entry.path().join("CACHEDIR.TAG").exists()
    };
    let below = folder.into_iter().flat_map(|folder| {
        WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
    });
    let others = below.flatten().map(walkdir::DirEntry::into_path);
    let others = others.filter(|file| {
        file != root && file.extension().is_some_and(|ending| ending == "rs") && file.is_file()
    });
    std::iter::once(root.to_owned())
        .chain(others)
        .map(|file| Ok((file.clone(), read(&file)?)))
        .collect()
}
