//! Chooses the files that a binary carries when it must do without its target folder.

use std::collections::BTreeSet;
use std::env::consts::DLL_EXTENSION;
use std::fs;
use std::path::{Path, PathBuf};

/// The digits of the hash that cargo puts in the name of a crate's file.
const HASH_LENGTH: usize = 16;

/// `cargo install` builds in a temporary folder of this name, and deletes it afterwards.
pub fn is_wanted(folders: &[PathBuf]) -> bool {
    let is_temporary =
        |part: &str| part.strip_prefix("cargo-install").is_some_and(|rest| rest.len() == 6);
    let mut parts =
        folders.iter().flat_map(|folder| folder.iter()).filter_map(|part| part.to_str());
    cfg!(feature = "bundle") || parts.any(is_temporary)
}

/// The direct dependencies, and all that they need among the `folders`. Those may hold many other
/// builds too. A crate's metadata names the hash of each crate behind it.
pub fn files(direct: &[PathBuf], folders: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut hashes = BTreeSet::new();
    for metadata in direct.iter().filter_map(|file| fs::read(file).ok()) {
        let starts =
            metadata.split(|&byte| byte == b'-').filter_map(|rest| rest.get(..HASH_LENGTH));
        hashes.extend(
            starts.filter(|hash| hash.iter().all(u8::is_ascii_hexdigit)).map(<[u8]>::to_vec),
        );
    }
    let is_needed = |file: &PathBuf| {
        hash_of(file).is_none_or(|hash| hashes.contains(hash.as_bytes()))
            && match file.extension().and_then(|ending| ending.to_str()) {
                Some("rmeta" | DLL_EXTENSION) => true,
                Some("rlib") => !file.with_extension("rmeta").exists(),
                _ => false,
            }
    };
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    entries.map(|entry| entry.path()).filter(is_needed).chain(direct.iter().cloned()).collect()
}

/// A shared library's name may have none.
fn hash_of(file: &Path) -> Option<&str> {
    Some(file.file_stem()?.to_str()?.rsplit_once('-')?.1)
}
