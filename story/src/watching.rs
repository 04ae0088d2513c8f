use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, EventKind, RecursiveMode, Watcher};

use crate::{StoryError, TableFolder};

/// An editor may save in several steps.
const QUIET: Duration = Duration::from_millis(100);

impl TableFolder {
    /// Reads each file whenever it is saved, on another thread, and logs what came of it. That goes
    /// on until the value that this gives is dropped.
    pub fn watch(&self) -> Result<impl Sized + use<>, StoryError> {
        let (tell, told) = mpsc::channel();
        let hear = move |event: notify::Result<Event>| {
            let changes =
                event.into_iter().filter(|event| !matches!(event.kind, EventKind::Access(_)));
            changes.flat_map(|event| event.paths).for_each(|file| _ = tell.send(file));
        };
        let watcher = notify::recommended_watcher(hear)
            .and_then(|mut watcher| {
                watcher.watch(&self.folder, RecursiveMode::Recursive).map(|()| watcher)
            })
            .map_err(|error| format!("{} cannot be watched: {error}", self.folder.display()))?;
        let this = self.clone();
        std::thread::spawn(move || {
            while let Ok(first) = told.recv() {
                let more = std::iter::from_fn(|| told.recv_timeout(QUIET).ok());
                let saved: BTreeSet<_> = more.chain([first]).collect();
                let tables = this.tables.iter();
                for (name, parse) in
                    tables.filter(|(name, _)| saved.iter().any(|file| file.ends_with(name)))
                {
                    match this.read_one(name, parse) {
                        Ok(()) => log::debug!("{name} is reloaded"),
                        Err(error) => {
                            log::error!("{error}\n  Its table keeps the rows that it had.")
                        }
                    }
                }
            }
        });
        Ok(watcher)
    }
}
