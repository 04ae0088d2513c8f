use std::fs::{DirBuilder, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;

/// Creates the folder, and any above it, for this user alone. One that exists is left as it is.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Whether it is this user's, and no other can write to it.
#[expect(unsafe_code, reason = "std cannot tell the user's id")]
pub fn is_private(facts: &Metadata) -> bool {
    // SAFETY: `geteuid` takes nothing and cannot fail.
    let user = unsafe { libc::geteuid() };
    facts.uid() == user && facts.mode() & 0o022 == 0
}
