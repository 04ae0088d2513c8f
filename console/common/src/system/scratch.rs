//! Temporary folders that exist for one run of the game.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

const PREFIX: &str = "run-";
/// The name of the lock file. It also marks a folder as Sideline's, since the user may have chosen
/// a parent folder that holds other things. Wine and Linux do not see each other's locks, so neither
/// may take the other's folders for its own.
const LOCK: &str = if cfg!(windows) { "sideline-windows.lock" } else { "sideline.lock" };

/// A folder that is removed when this is dropped. If the game is killed first, the next game to
/// start removes it.
pub struct Scratch {
    /// The lock, which the system releases however the game ends. It is dropped first, because
    /// Windows may not remove a folder with an open file.
    _in_use: File,
    folder: TempDir,
}

impl Scratch {
    pub fn create(parent: &Path) -> io::Result<Self> {
        crate::system::create_private_folder(parent)?;
        // Locking the parent keeps another game from removing the new folder before it is locked.
        let turn =
            File::options().write(true).create(true).truncate(false).open(parent.join(LOCK))?;
        turn.lock()?;
        sweep(parent)?;
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let in_use = File::create(folder.path().join(LOCK))?;
        in_use.lock()?;
        Ok(Self { _in_use: in_use, folder })
    }

    /// Returns the folders that belong to running games.
    pub fn in_use(parent: &Path) -> io::Result<impl Iterator<Item = PathBuf> + use<>> {
        Ok(all_in(parent)?.filter(|folder| is_in_use(folder)))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Returns false if someone has deleted the folder while the game is running.
    pub fn exists(&self) -> bool {
        self.path().join(LOCK).exists()
    }
}

fn all_in(parent: &Path) -> io::Result<impl Iterator<Item = PathBuf> + use<>> {
    let entries = fs::read_dir(parent)?.flatten();
    let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
    Ok(ours.map(|entry| entry.path()).filter(|folder| folder.join(LOCK).exists()))
}

fn is_in_use(folder: &Path) -> bool {
    File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

fn sweep(parent: &Path) -> io::Result<()> {
    for abandoned in all_in(parent)?.filter(|folder| !is_in_use(folder)) {
        // What cannot be removed now does no harm, and is tried again at the next start.
        let _ = fs::remove_dir_all(abandoned);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_folders_are_swept() {
        let parent = tempfile::tempdir().unwrap();
        let [abandoned, foreign, unmarked] =
            ["run-dead", "notes", "run-2026"].map(|name| parent.path().join(name));
        for (folder, file) in [(&abandoned, LOCK), (&foreign, LOCK), (&unmarked, "lock")] {
            fs::create_dir(folder).unwrap();
            fs::write(folder.join(file), "").unwrap();
        }
        let first = Scratch::create(parent.path()).unwrap();
        let _second = Scratch::create(parent.path()).unwrap();
        assert!(first.exists() && foreign.exists() && unmarked.exists() && !abandoned.exists());
    }
}
