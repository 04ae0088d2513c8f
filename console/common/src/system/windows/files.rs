use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::{env, io};

/// It inherits who may use it. Below the user's profile, that is the user and the administrators.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// Access lists are not read.
pub fn is_private(_facts: &Metadata) -> bool {
    true
}

/// Each user has their own.
pub fn sockets_folder() -> PathBuf {
    env::temp_dir().join("sideline-games")
}
