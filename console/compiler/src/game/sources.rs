//! Finds the source files of the game's workspace.

use std::fs;
use std::path::{Path, PathBuf};

use super::GameInfo;

/// The folders of a package that have no part in its game.
const OTHER_FOLDERS: [&str; 3] = ["benches", "target", "tests"];

impl GameInfo {
    /// Returns the folder in which cargo has run rustc.
    pub fn workspace(&self) -> PathBuf {
        workspace_of(&self.record.home())
    }

    /// Returns the workspace's folder, and the files.
    pub fn sources(&self) -> (PathBuf, Vec<PathBuf>) {
        let home = self.workspace();
        let files = self.project.as_ref().map_or_else(|| files_in(&home), |it| it.sources.clone());
        (home, files)
    }
}

fn workspace_of(package: &Path) -> PathBuf {
    // The table may also be written as a key, before all tables.
    let is_root = |folder: &&Path| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        let mut keys = manifest.lines().map(str::trim).take_while(|row| !row.starts_with('['));
        manifest.contains("[workspace") || keys.any(|row| row.starts_with("workspace"))
    };
    package.ancestors().find(is_root).unwrap_or(package).into()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && !OTHER_FOLDERS.contains(&&*name)
    };
    let entries =
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched);
    entries
        .flatten()
        .map(|it| it.into_path())
        .filter(|it| it.extension().is_some_and(|it| it == "rs"))
        .collect()
}
