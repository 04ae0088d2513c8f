//! Creates and recognises private folders on Unix.

use std::fs::{DirBuilder, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// Creates the folder and any missing parents, accessible to this user only. An existing folder is
/// left unchanged.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Returns whether the file belongs to this user, and no other user can write to it.
pub fn is_private(facts: &Metadata) -> bool {
    facts.uid() == user() && facts.mode() & 0o022 == 0
}

/// Returns the default folder for sockets. It is the same for a login, a service and an SSH
/// command, and is short enough for a socket's address.
pub fn sockets_folder() -> PathBuf {
    format!("/tmp/sideline-{}", user()).into()
}

#[expect(unsafe_code, reason = "std cannot tell the user's id")]
fn user() -> u32 {
    // SAFETY: `geteuid` takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}
