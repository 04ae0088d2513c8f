//! Temporary folders that exist for one run of the game.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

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
    folder: Folder,
}

struct Folder(PathBuf);

impl Scratch {
    pub fn create(parent: &Path) -> io::Result<Self> {
        crate::system::create_private_folder(parent)?;
        // Locking the parent keeps another game from removing the new folder before it is locked.
        let turn =
            File::options().write(true).create(true).truncate(false).open(parent.join(LOCK))?;
        turn.lock()?;
        sweep(parent)?;
        let folder = Folder(tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?.keep());
        let in_use = File::create(folder.0.join(LOCK))?;
        in_use.lock()?;
        Ok(Self { _in_use: in_use, folder })
    }

    /// Returns the folders that belong to running games.
    pub fn in_use(parent: &Path) -> io::Result<impl Iterator<Item = PathBuf> + use<>> {
        Ok(all_in(parent)?.filter(|folder| is_in_use(folder)))
    }

    pub fn path(&self) -> &Path {
        &self.folder.0
    }

    /// Returns false if someone has deleted the folder while the game is running.
    pub fn exists(&self) -> bool {
        self.path().join(LOCK).exists()
    }
}

impl Drop for Folder {
    /// What cannot be removed now, such as a DLL that Windows has loaded, is tried again at the next
    /// start. So the lock file, which marks the folder, goes last.
    fn drop(&mut self) {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let paths = entries.filter(|it| it.file_name() != LOCK).map(|it| it.path());
        let stays = |path: &PathBuf| {
            fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).is_err() && path.exists()
        };
        if paths.filter(stays).count() == 0 {
            let _ = fs::remove_dir_all(&self.0);
        }
    }
}

fn all_in(parent: &Path) -> io::Result<impl Iterator<Item = PathBuf> + use<>> {
    // A link is never one of ours, and what it leads to must not be swept.
    let entries = fs::read_dir(parent)?.flatten();
    let entries = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
    let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
    Ok(ours.map(|entry| entry.path()).filter(|folder| folder.join(LOCK).exists()))
}

fn is_in_use(folder: &Path) -> bool {
    File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

fn sweep(parent: &Path) -> io::Result<()> {
    all_in(parent)?.filter(|folder| !is_in_use(folder)).for_each(|it| drop(Folder(it)));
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

    #[test]
    #[cfg(unix)]
    fn a_link_is_not_followed() {
        let [parent, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        [LOCK, "notes"].iter().for_each(|file| fs::write(other.path().join(file), "").unwrap());
        std::os::unix::fs::symlink(other.path(), parent.path().join("run-linked")).unwrap();
        Scratch::create(parent.path()).unwrap();
        assert!(other.path().join("notes").exists());
    }

    #[test]
    #[cfg(windows)]
    fn a_folder_with_a_locked_file_is_removed_later() {
        use std::os::windows::fs::OpenOptionsExt;

        let parent = tempfile::tempdir().unwrap();
        let first = Scratch::create(parent.path()).unwrap();
        let (folder, mut options) = (first.path().to_owned(), File::options());
        options.write(true).create_new(true).share_mode(0);
        let locked = options.open(folder.join("this.dll")).unwrap();
        drop(first);
        assert!(folder.join(LOCK).exists());
        drop(locked);
        Scratch::create(parent.path()).unwrap();
        assert!(!folder.exists());
    }
}
