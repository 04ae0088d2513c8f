//! Scans the folders of the scripts and the plugins, and builds what has changed.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use sideline_common::messages::GameEnd;
use sideline_common::messages::game::Folders;
use sideline_common::messages::reload::no_folder;

use super::crates::{CrateFailure, Crates};
use super::manifests::Manifests;
use super::{Batch, Cause, plugins, scaffold, scripts, shown};
use crate::game::GameInfo;
use crate::rustc::Deadline;
use crate::rustc::diagnostics::Diagnostic;

pub(super) struct Scanner {
    crates: Crates,
    manifests: Manifests,
    scripts: Option<PathBuf>,
    plugins: Option<PathBuf>,
    /// The scripts and plugins that built in the last scan: whether each is a plugin, and its name.
    building: BTreeSet<(bool, String)>,
}

impl Scanner {
    pub fn new(game: Arc<GameInfo>, runtime: Arc<dyn GameEnd>) -> Self {
        let Folders { scripts, plugins, .. } = game.folders.clone();
        let manifests = Manifests::new(game.record);
        Self {
            crates: Crates::new(game, runtime),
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
        self.crates.toolset.get_ready(&mut Deadline::new(is_cancelled));
    }

    /// Optimises the next script that runs unoptimised, and returns the news for the game.
    pub fn optimise(&mut self, is_cancelled: &mut dyn FnMut() -> bool) -> Option<Cause> {
        let [quick, optimised] = self.crates.optimise(is_cancelled)?;
        Some(Cause::Optimised { quick, optimised })
    }

    /// Writes a new script or plugin, and says where.
    pub fn create(&mut self, is_plugin: bool, name: &str) -> Result<String, String> {
        let folder = if is_plugin { &self.plugins } else { &self.scripts };
        let folder = folder.as_ref().ok_or_else(|| no_folder(is_plugin))?;
        let file = match is_plugin {
            true => scaffold::plugin(folder, name, &self.crates.game, &self.manifests)?,
            false => scaffold::script(folder, name, &self.crates.game)?,
        };
        let shipping =
            if is_plugin { " To ship it, give it to `Console::add_plugin`." } else { "" };
        Ok(format!("Wrote {}.{shipping}", shown(&file)))
    }

    /// Builds what has changed. Returns `None` if the scan was cancelled, or a file changed while
    /// it was being compiled.
    pub fn scan(&mut self, cause: &Cause, is_cancelled: &mut dyn FnMut() -> bool) -> Option<Batch> {
        self.crates.is_for_save = matches!(cause, Cause::Saved);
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
        let built = batch.groups.iter().flatten().filter(|offer| offer.library.is_some());
        self.building = built.map(|offer| (offer.is_plugin, offer.name.clone())).collect();
        Some(batch)
    }
}

/// Adds the problem to the batch, if there is one. Returns `None` if the scan must end.
pub(super) fn note<T>(batch: &mut Batch, built: Result<T, CrateFailure>) -> Option<Option<T>> {
    match built {
        Ok(built) => return Some(Some(built)),
        Err(CrateFailure::Cancelled) => return None,
        Err(CrateFailure::Problem(problem)) => batch.add(problem),
    }
    Some(None)
}
