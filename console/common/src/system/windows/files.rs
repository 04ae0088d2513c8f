//! Creates private folders on Windows, by relying on inherited permissions.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::{env, io};

/// Creates the folder, which inherits its permissions. Below the user's profile, those admit the
/// user and the administrators.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// Always returns true, because access control lists are not read.
pub fn is_private(_facts: &Metadata) -> bool {
    true
}

/// Returns the default folder for sockets. It is in the temporary folder, of which each user has
/// their own.
pub fn sockets_folder() -> PathBuf {
    env::temp_dir().join("sideline-games")
}
