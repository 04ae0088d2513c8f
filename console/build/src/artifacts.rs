//! Finds and identifies the files of compiled crates. `console!` and the engine share this code,
//! because they must agree on the results.

use std::collections::BTreeSet;
use std::env::consts::DLL_EXTENSION;
use std::fs;
use std::path::{Path, PathBuf};

/// The number of digits in the hash that cargo puts in the name of a crate's file.
const HASH_LENGTH: usize = 16;

/// The files in `folders` that rustc may read to compile against the crates there.
pub fn all_in(folders: &[impl AsRef<Path>]) -> Vec<PathBuf> {
    let is_read = |file: &PathBuf| match file.extension().and_then(|ending| ending.to_str()) {
        // A `lib` is the import library of a DLL.
        Some("rmeta" | "lib" | DLL_EXTENSION) => true,
        Some("rlib") => !file.with_extension("rmeta").exists(),
        _ => false,
    };
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    entries.map(|entry| entry.path()).filter(is_read).collect()
}

/// Returns the `direct` dependencies, and every file in `folders` that they need. The folders may
/// also hold many unrelated builds. A crate's metadata contains the hash of each crate that it
/// depends on, which is how the right ones are found.
pub fn needed_by(direct: &[PathBuf], folders: &[impl AsRef<Path>]) -> BTreeSet<PathBuf> {
    let mut hashes = BTreeSet::new();
    for metadata in direct.iter().filter_map(|file| fs::read(file).ok()) {
        let starts =
            metadata.split(|&byte| byte == b'-').filter_map(|rest| rest.get(..HASH_LENGTH));
        hashes.extend(
            starts.filter(|hash| hash.iter().all(u8::is_ascii_hexdigit)).map(<[u8]>::to_vec),
        );
    }
    let is_needed =
        |file: &PathBuf| hash_of(file).is_none_or(|hash| hashes.contains(hash.as_bytes()));
    all_in(folders).into_iter().filter(is_needed).chain(direct.iter().cloned()).collect()
}

/// Returns the hash in the file's name. The name of a shared library may not have one.
fn hash_of(file: &Path) -> Option<&str> {
    Some(file.file_name()?.to_str()?.split('.').next()?.rsplit_once('-')?.1)
}

/// Computes a checksum that tells two builds of a crate apart. This runs unoptimised on many
/// megabytes in every build of a game, so it reads 16 bytes at a time and avoids iterators.
pub fn checksum(bytes: &[u8]) -> u128 {
    let (chunks, rest) = bytes.as_chunks();
    let (mut sum, mut at) = (bytes.len() as u128, 0);
    while at < chunks.len() {
        sum = mix(sum ^ u128::from_le_bytes(chunks[at]));
        at += 1;
    }
    rest.iter().fold(sum, |sum, &byte| mix(sum ^ u128::from(byte)))
}

/// Spreads each bit over many others. Multiplying by an odd number and rotating lose no
/// information, so a single change always changes the result.
fn mix(value: u128) -> u128 {
    const FACTOR: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
    value.wrapping_mul(FACTOR).rotate_left(64).wrapping_mul(FACTOR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bit_and_the_length_change_the_checksum() {
        let flipped = (0..47 * 8).map(|bit| {
            let mut bytes = [0; 47];
            bytes[bit / 8] = 1 << (bit % 8);
            checksum(&bytes)
        });
        let sums: BTreeSet<_> = flipped.chain([46, 47].map(|n| checksum(&vec![0; n]))).collect();
        assert_eq!(sums.len(), 47 * 8 + 2);
    }
}
