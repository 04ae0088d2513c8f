//! Finds and identifies the files of compiled crates. `console!` and the engine share this code,
//! because they must agree on the results.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The number of digits in the hash that cargo puts in the name of a crate's file.
const HASH_LENGTH: usize = 16;

/// The files in `folders` that rustc may read to compile against the crates there.
pub fn all_in(folders: &[impl AsRef<Path>]) -> Vec<PathBuf> {
    let is_read = |file: &PathBuf| match file.extension().and_then(|ending| ending.to_str()) {
        Some("rmeta" | "dll" | "dylib" | "so") => true,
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
    let metadata = direct.iter().filter_map(|file| fs::read(file).ok());
    let hashes = BTreeSet::from_iter(metadata.flat_map(|content| hashes_in(&content)));
    let is_needed = |file: &PathBuf| hash_of(file).is_none_or(|hash| hashes.contains(hash));
    all_in(folders).into_iter().filter(is_needed).chain(direct.iter().cloned()).collect()
}

/// Returns the profile's folder, such as `target/debug`, which `cargo clean -p` does not remove.
/// Below it, a crate's file is in `deps`, or in `build/PACKAGE/HASH/out` with cargo's newer layout.
pub fn profile_folder(file: &Path) -> &Path {
    let above = |steps| file.ancestors().nth(steps).unwrap_or(file);
    if above(1).ends_with("out") && above(4).ends_with("build") { above(5) } else { above(2) }
}

/// Returns the folder with the copies of metadata that rustc reads sooner than the originals, for the
/// profile that has this crate's file. Of two equal crates, rustc takes the one from the later folder.
pub fn trimmed_folder(file: &Path) -> PathBuf {
    profile_folder(file).join("sideline-trimmed")
}

/// Returns the hashes of the crates that this `.rmeta` file depends on, directly or not. Only its start
/// is read, where rustc lists them today. So this is quick, and is for uses that survive a miss.
pub fn hashes_below(metadata: &Path) -> Vec<String> {
    const START: u64 = 128 << 10;
    let mut start = Vec::new();
    let _ = File::open(metadata).and_then(|file| file.take(START).read_to_end(&mut start));
    hashes_in(&start)
}

fn hashes_in(metadata: &[u8]) -> Vec<String> {
    let starts = metadata.split(|&byte| byte == b'-').filter_map(|rest| rest.get(..HASH_LENGTH));
    let hashes = starts.filter(|hash| hash.iter().all(u8::is_ascii_hexdigit));
    hashes.map(|hash| String::from_utf8_lossy(hash).into()).collect()
}

/// Returns the hash in the file's name. The name of a shared library may not have one.
pub fn hash_of(file: &Path) -> Option<&str> {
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
