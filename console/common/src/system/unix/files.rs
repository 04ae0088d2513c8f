use std::fs::{DirBuilder, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// Creates the folder, and any above it, for this user alone. One that exists is left as it is.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Whether it is this user's, and no other can write to it.
pub fn is_private(facts: &Metadata) -> bool {
    facts.uid() == user() && facts.mode() & 0o022 == 0
}

/// The same for a login, a service and an SSH command, and short enough for a socket's address.
pub fn sockets_folder() -> PathBuf {
    format!("/tmp/sideline-{}", user()).into()
}

#[expect(unsafe_code, reason = "std cannot tell the user's id")]
fn user() -> u32 {
    // SAFETY: `geteuid` takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}
