//! Detects whether a game that used the data folder has exited uncleanly.
//!
//! Each game keeps a locked file there, and removes it when it exits. The system releases the lock
//! however the game ends, so an unlocked file was left by a game that crashed or was killed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const FOLDER: &str = "running";
const PREFIX: &str = "sideline-";

/// This game's locked file. Dropping it marks a clean exit, unless the game is panicking.
pub struct Marker(NamedTempFile);

impl Marker {
    pub fn create(data_folder: &Path) -> io::Result<Self> {
        let folder = sideline_common::system::disk::real_path(&data_folder.join(FOLDER));
        sideline_common::system::create_private_folder(&folder)?;
        let file = tempfile::Builder::new().prefix(PREFIX).tempfile_in(folder)?;
        file.as_file().lock()?;
        // A non-zero length tells other games that the file has been locked. Setting the length
        // needs no free space on the disk.
        file.as_file().set_len(1)?;
        Ok(Self(file))
    }

    /// Returns the markers of the games that exited uncleanly.
    pub fn abandoned_in(data_folder: &Path) -> Vec<PathBuf> {
        let is_abandoned = |path: &PathBuf| {
            File::open(path).is_ok_and(|file| {
                // A game that ends cleanly removes the file before it releases the lock.
                file.metadata().is_ok_and(|facts| facts.len() > 0)
                    && file.try_lock_shared().is_ok()
                    && path.exists()
            })
        };
        let entries = fs::read_dir(data_folder.join(FOLDER)).into_iter().flatten().flatten();
        let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
        ours.map(|entry| entry.path()).filter(is_abandoned).collect()
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        self.0.disable_cleanup(std::thread::panicking());
    }
}
