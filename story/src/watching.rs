//! Reloads tables when their files change.
//!
//! There are few files, so they are polled. Unlike the system's notifications, that follows links
//! and goes on when the folder is replaced.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use crate::{StoryError, TableFolder};

/// A file is read when it has stayed the same for this long, since a save may take several steps.
const INTERVAL: Duration = Duration::from_millis(100);

/// Changes whenever the file does.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    /// The inode and the time of its last change, which a copy cannot preserve.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    /// `None` while the file cannot be reached.
    fn of(file: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let facts = fs::metadata(file).ok()?;
        Some(Self {
            length: facts.len(),
            modified: facts.modified().ok(),
            created: facts.created().ok(),
            #[cfg(unix)]
            inode: (facts.ino(), facts.ctime(), facts.ctime_nsec()),
        })
    }
}

impl TableFolder {
    /// Reads each file whenever it is saved, on another thread, and logs what came of it. That goes
    /// on until the value that this gives is dropped.
    pub fn watch(&self) -> Result<impl Sized + use<>, StoryError> {
        let failed = |error| format!("{} cannot be watched: {error}", self.folder.display());
        fs::read_dir(&self.folder).map_err(failed)?;
        // The game may change its working folder later.
        let folder = std::path::absolute(&self.folder).map_err(failed)?;
        let this = Self { folder, ..self.clone() };
        let (guard, dropped) = mpsc::channel::<()>();
        let mut read = this.stamps();
        let poll = move || {
            let mut before = read.clone();
            while dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let now = this.stamps();
                for at in (0..now.len()).filter(|&at| now[at] == before[at]) {
                    if std::mem::replace(&mut read[at], now[at]) != now[at] {
                        this.reload(at);
                    }
                }
                before = now;
            }
        };
        thread::Builder::new().name("sideline-tables".into()).spawn(poll).map_err(failed)?;
        Ok(guard)
    }

    fn stamps(&self) -> Vec<Option<Stamp>> {
        self.tables.iter().map(|(name, _)| Stamp::of(&self.folder.join(name))).collect()
    }

    fn reload(&self, table: usize) {
        let (name, parse) = &self.tables[table];
        match self.read_one(name, parse) {
            Ok(()) => log::debug!("{name} is reloaded"),
            Err(error) => log::error!("{error}\n  Its table keeps the rows that it had."),
        }
    }
}
