//! Looks at both folders, and builds what has changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::crates::{Crates, Stopped};
use super::manifests::Manifests;
use super::{Batch, Cause, Problem, plugins, scaffold, scripts, shown};
use crate::blueprint::Blueprint;
use crate::compile::Patience;
use crate::diagnostics::Diagnostic;
use crate::options::Options;

pub(super) struct Scanner {
    crates: Crates,
    manifests: Manifests,
    scripts: Option<PathBuf>,
    plugins: Option<PathBuf>,
    /// Whether each is a plugin, and its name, as of the last scan.
    building: BTreeSet<(bool, String)>,
}

impl Scanner {
    pub fn new(blueprint: Arc<Blueprint>, options: Options) -> Self {
        let resolve =
            |folder: &Option<PathBuf>| Some(resolve(&blueprint.recipe.home(), folder.as_ref()?));
        let (scripts, plugins) = (resolve(&options.scripts_dir), resolve(&options.plugins_dir));
        scripts.iter().for_each(|folder| _ = super::SCRIPTS_FOLDER.set(folder.clone()));
        let manifests = Manifests::new(blueprint.recipe);
        Self {
            crates: Crates::new(blueprint, &options),
            manifests,
            scripts,
            plugins,
            building: BTreeSet::new(),
        }
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.scripts.iter().chain(&self.plugins).cloned().collect()
    }

    pub fn names_that_build(&self) -> BTreeSet<(bool, String)> {
        self.building.clone()
    }

    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.crates.warnings)
    }

    pub fn get_ready(&mut self, is_cancelled: &mut dyn FnMut() -> bool) {
        self.crates.workshop.get_ready(&mut Patience::new(is_cancelled));
    }

    /// Writes a new script or plugin, and says where.
    pub fn create(&mut self, is_plugin: bool, name: &str) -> Result<String, String> {
        let folder = if is_plugin { &self.plugins } else { &self.scripts };
        let folder = folder.as_ref().ok_or_else(|| scaffold::no_folder(is_plugin))?;
        let file = match is_plugin {
            true => scaffold::plugin(folder, name, &self.crates.blueprint, &self.manifests)?,
            false => scaffold::script(folder, name, &self.crates.blueprint)?,
        };
        let shipping =
            if is_plugin { " To ship it, give it to `Console::add_plugin`." } else { "" };
        Ok(format!("Wrote {}.{shipping}", shown(&file)))
    }

    /// `None` if it was cancelled, or a file changed while it was compiled.
    pub fn scan(&mut self, cause: &Cause, is_cancelled: &mut dyn FnMut() -> bool) -> Option<Batch> {
        let mut batch = Batch {
            has_scripts: !matches!(cause, Cause::Start { watches: false }),
            ..Batch::default()
        };
        if let Some(folder) = &self.plugins {
            plugins::scan(folder, &mut self.manifests, &mut self.crates, &mut batch, is_cancelled)?;
        }
        if let Some(folder) = self.scripts.as_ref().filter(|_| batch.has_scripts) {
            if !folder.exists() && !matches!(cause, Cause::Saved) {
                batch
                    .remarks
                    .push(format!("The scripts' folder {} does not exist.", shown(folder)));
            }
            scripts::scan(folder, &mut self.manifests, &mut self.crates, &mut batch, is_cancelled)?;
        }
        let built = batch.groups.iter().flatten().filter(|offer| offer.code.is_some());
        self.building = built.map(|offer| (offer.is_plugin, offer.name.clone())).collect();
        Some(batch)
    }
}

/// Without links or `..`, as far as it exists, since events and cargo name files that way.
fn resolve(package: &Path, folder: &Path) -> PathBuf {
    let folder = package.join(folder);
    let resolved = folder.ancestors().find_map(|above| {
        let (real, rest) = (above.canonicalize().ok()?, folder.strip_prefix(above).ok()?);
        Some(real.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or(folder)
}

impl Batch {
    /// Notes the problem, if there is one. `None` if the scan must end.
    pub(super) fn note<T>(&mut self, built: Result<T, Stopped>) -> Option<Option<T>> {
        match built {
            Ok(built) => return Some(Some(built)),
            Err(Stopped::Cancelled) => return None,
            Err(Stopped::Problem(problem)) => self.add(problem),
        }
        Some(None)
    }

    pub(super) fn add(&mut self, problem: Problem) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}
