//! Notices when a file of the game's own source is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use sideline_common::system::canonicalize;

pub struct SourceWatch {
    watcher: RecommendedWatcher,
    files: Arc<Mutex<BTreeSet<PathBuf>>>,
    folders: BTreeSet<PathBuf>,
}

impl SourceWatch {
    pub fn new(on_save: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let files = Arc::new(Mutex::new(BTreeSet::new()));
        let for_events = files.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let known = for_events.lock().unwrap_or_else(PoisonError::into_inner);
            // A module that has never compiled is not among the known files.
            let is_source = |path: &PathBuf| {
                known.contains(path) || path.extension().is_some_and(|it| it == "rs")
            };
            let is_save = |event: Event| {
                event.need_rescan()
                    || !matches!(event.kind, EventKind::Access(_))
                        && event.paths.iter().any(is_source)
            };
            event.is_ok_and(is_save).then(&on_save);
        })?;
        Ok(Self { watcher, files, folders: BTreeSet::new() })
    }

    /// Watches these files too. Their folders are what is watched, since editors replace a file.
    pub fn add<'a>(&mut self, files: impl Iterator<Item = &'a Path>) -> notify::Result<()> {
        for file in files.filter_map(|file| canonicalize(file).ok()) {
            let folder = file.with_file_name("");
            self.files.lock().unwrap_or_else(PoisonError::into_inner).insert(file);
            if self.folders.insert(folder.clone()) {
                self.watcher.watch(&folder, RecursiveMode::NonRecursive)?;
            }
        }
        Ok(())
    }
}
