//! Notices that a file below the folders may have changed.

use std::path::{Path, PathBuf};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Change {
    /// Such as a file that a script includes.
    Other,
    /// What is being built is out of date.
    Source,
    /// A folder has come or gone, so the watching must be set up again.
    Folder,
}

pub fn watch(
    folders: &[PathBuf],
    tell: impl Fn(Change) + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    let watched = folders.to_vec();
    let mut watcher =
        notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            // Building reads the files.
            Ok(Event { kind: EventKind::Access(_), .. }) => {}
            Ok(event) if !event.need_rescan() => {
                event.paths.iter().filter_map(|path| classify(path, &watched)).for_each(&tell)
            }
            _ => tell(Change::Source),
        })?;
    for folder in folders {
        // What is above it, to see it being made or replaced.
        let above = folder.ancestors().skip(1).find(|above| above.is_dir());
        above.map_or(Ok(()), |above| watcher.watch(above, RecursiveMode::NonRecursive))?;
    }
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        watcher.watch(folder, RecursiveMode::Recursive)?;
    }
    Ok(watcher)
}

fn classify(path: &Path, folders: &[PathBuf]) -> Option<Change> {
    if folders.iter().any(|folder| folder.starts_with(path)) {
        return Some(Change::Folder);
    }
    let below = folders.iter().find_map(|folder| path.strip_prefix(folder).ok())?;
    let is_noise =
        |part: &str| part == "target" || part.starts_with(['.', '#']) || part.ends_with('~');
    if below.iter().any(|part| is_noise(&part.to_string_lossy())) {
        return None;
    }
    let is_source = path.extension().is_some_and(|ending| ending == "rs" || ending == "toml");
    Some(if is_source { Change::Source } else { Change::Other })
}
