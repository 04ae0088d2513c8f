//! Writes a value of the running game over the literal that it starts from, for `:keep`.

// Layers, lowest first: index, origins, write.
mod index;
mod origins;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, thread};

use sideline_common::messages::keep::Keeping;
use sideline_common::messages::reply::{Reply, Status};

use self::index::Source;
use crate::game::GameInfo;
use crate::system::STACK_SIZE;

/// The folders of a package that have no part in its game.
const OTHER_FOLDERS: [&str; 3] = ["benches", "target", "tests"];

/// Does the work on a thread of its own, and then calls `done`.
pub fn start(game: Arc<GameInfo>, keeping: Keeping, done: impl FnOnce(Reply) + Send + 'static) {
    let work = move || {
        let home = workspace_of(&game.record.home());
        let files = game.project.as_ref().map_or_else(|| files_in(&home), |it| it.sources.clone());
        let sources = Vec::from_iter(files.iter().filter_map(|file| Source::read(file, &home)));
        done(match write::keep(&keeping, &sources) {
            Ok(text) => Reply { value: Some(text), ..Reply::default() },
            Err(reason) => Reply::failed(Status::Error, reason),
        });
    };
    let _ = thread::Builder::new().name("sideline-keep".into()).stack_size(STACK_SIZE).spawn(work);
}

fn workspace_of(package: &Path) -> PathBuf {
    let is_root = |folder: &&Path| {
        fs::read_to_string(folder.join("Cargo.toml")).is_ok_and(|it| it.contains("[workspace"))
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
