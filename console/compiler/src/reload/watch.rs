//! Notices when a file may have changed, either below the watched folders or at the target of a
//! symbolic link there.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use sideline_common::system::disk;
use walkdir::WalkDir;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Some other file has changed, such as one that a script includes.
    Other,
    /// A source has changed, so any build in progress is out of date.
    Source,
    /// A folder has been created or removed, so the watcher must be set up again.
    Folder,
}

/// The paths that have to be watched, given the state of the disk at one moment.
#[derive(Clone, Default, PartialEq)]
pub struct Places {
    /// The folders, and the files and folders that links in them lead to. They need not exist.
    roots: BTreeSet<PathBuf>,
    /// The symbolic links on the way to the roots.
    links: BTreeSet<PathBuf>,
    /// The roots that are folders.
    folders: BTreeSet<PathBuf>,
    /// The nearest folder above each root and link. Watching it shows when the root or link is
    /// created or replaced.
    parents: BTreeSet<PathBuf>,
}

impl Places {
    pub fn find(folders: &[PathBuf]) -> Self {
        let mut places = Self::default();
        let mut unseen = folders.to_vec();
        while let Some(path) = unseen.pop() {
            let mut links = Vec::new();
            let root = disk::follow_links(&path, &mut links);
            places.links.extend(links);
            if places.roots.insert(root.clone()) && root.is_dir() {
                let below = WalkDir::new(&root).min_depth(1).into_iter();
                let below = below.filter_entry(|entry| !is_noise(entry.file_name())).flatten();
                unseen.extend(below.filter(|it| it.path_is_symlink()).map(|it| it.into_path()));
                places.folders.insert(root);
            }
        }
        let all = places.roots.iter().chain(&places.links);
        places.parents = all
            .filter_map(|path| path.ancestors().skip(1).find(|above| above.is_dir()))
            .filter(|above| !places.folders.iter().any(|folder| above.starts_with(folder)))
            .map(Path::to_owned)
            .collect();
        places
    }

    /// Starts watching, and reports both changes and errors to `tell`. One place that cannot be
    /// watched does not affect the others.
    pub fn watch(
        &self,
        tell: impl Fn(notify::Result<Change>) + Send + Sync + 'static,
    ) -> Option<RecommendedWatcher> {
        let tell = Arc::new(tell);
        let (places, for_events) = (self.clone(), tell.clone());
        let watcher = notify::recommended_watcher(move |event| places.hear(event, &*for_events));
        let mut watcher = watcher.map_err(|error| tell(Err(error))).ok()?;
        let parents = self.parents.iter().map(|parent| (parent, RecursiveMode::NonRecursive));
        let folders = self.folders.iter().map(|folder| (folder, RecursiveMode::Recursive));
        for (folder, mode) in parents.chain(folders) {
            match watcher.watch(folder, mode) {
                // The place has been removed since it was found, as in the middle of a checkout.
                Err(error) if is_missing(&error) => tell(Ok(Change::Folder)),
                Err(error) => tell(Err(error)),
                Ok(()) => {}
            }
        }
        Some(watcher)
    }

    fn hear(&self, event: notify::Result<Event>, tell: &dyn Fn(notify::Result<Change>)) {
        match event {
            // Reads are ignored, because building itself reads the files.
            Ok(Event { kind: EventKind::Access(_), .. }) => {}
            // Events were lost, and may have been of any kind.
            Ok(event) if event.need_rescan() => tell(Ok(Change::Folder)),
            Ok(event) => {
                event.paths.iter().filter_map(|path| self.classify(path)).map(Ok).for_each(tell)
            }
            Err(error) => {
                tell(Err(error));
                tell(Ok(Change::Source));
            }
        }
    }

    fn classify(&self, path: &Path) -> Option<Change> {
        if self.roots.contains(path) && !self.folders.contains(path) {
            return Some(Change::Source);
        } else if self.roots.iter().chain(&self.links).any(|place| place.starts_with(path)) {
            return Some(Change::Folder);
        }
        let mut below = self.folders.iter().filter_map(|folder| path.strip_prefix(folder).ok());
        below.find(|below| !below.iter().any(is_noise))?;
        let is_source = path.extension().is_some_and(|ending| ending == "rs" || ending == "toml");
        Some(if is_source { Change::Source } else { Change::Other })
    }
}

fn is_noise(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name == "target" || name.starts_with(['.', '#']) || name.ends_with('~')
}

fn is_missing(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::Io(error) => error.kind() == io::ErrorKind::NotFound,
        kind => matches!(kind, ErrorKind::PathNotFound),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn an_error_is_passed_on_and_the_files_are_read_again() {
        let told = RefCell::new(Vec::new());
        let tell = |heard: notify::Result<Change>| {
            told.borrow_mut().push(heard.map_err(|error| error.to_string()))
        };
        Places::default().hear(Err(notify::Error::generic("no more watches")), &tell);
        assert_eq!(told.take(), [Err("no more watches".into()), Ok(Change::Source)]);
    }
}
