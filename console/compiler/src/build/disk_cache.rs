//! Keeps builds on disk, one file for each. docs/architecture.md describes the format.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sideline_common::system::disk;

use crate::game::GameInfo;
use crate::rustc::Artifact;
use crate::system::key::Key;

/// The first bytes of each file. A file of another version is not read, and is evicted in time like
/// any other.
const FORMAT: &[u8] = b"sideline build 2\n";

/// The most that is kept of what completion has read.
const MEMBERS_LIMIT: u64 = 64 << 20;

#[derive(Clone)]
pub struct DiskCache {
    folder: PathBuf,
    limit: u64,
    /// The folder's size when it was last measured, plus what this game has added since.
    size: Option<u64>,
}

impl DiskCache {
    /// Opens the game's cache. Returns `None` if the game has no cache folder.
    pub fn of(game: &GameInfo) -> Option<Self> {
        let folders = &game.folders;
        folders.cache.as_deref().map(|folder| Self::new(folder, folders.cache_limit))
    }

    /// Opens the cache of what completion has read. It has a folder of its own, so that it never
    /// displaces a build.
    pub fn of_members(game: &GameInfo) -> Option<Self> {
        let (folder, limit) = (game.folders.cache.as_deref()?, game.folders.cache_limit);
        Some(Self::in_folder(folder.join("members"), limit.min(MEMBERS_LIMIT)))
    }

    /// Reads the folder, so it must not be called on the game's thread.
    pub fn new(cache_folder: &Path, limit: u64) -> Self {
        Self::in_folder(cache_folder.join("builds"), limit)
    }

    fn in_folder(folder: PathBuf, limit: u64) -> Self {
        disk::sweep(&folder);
        Self { folder, limit, size: None }
    }

    /// Returns the build, or `None` if its file is missing, is damaged or belongs to another key.
    pub fn get(&self, key: Key) -> Option<Artifact> {
        let path = self.folder.join(key.to_string());
        let bytes = fs::read(&path).ok()?;
        let (checksum, content) = bytes.strip_prefix(FORMAT)?.split_first_chunk::<16>()?;
        if *checksum != key.with(content).to_bytes() {
            return None;
        }
        // This marks the file as recently used. If that fails, it is merely evicted sooner.
        let _ = File::options()
            .write(true)
            .open(&path)
            .and_then(|file| file.set_modified(SystemTime::now()));
        let (header, binary) =
            content.split_at(content.iter().position(|&byte| byte == b'\n')? + 1);
        let (source, warnings, has_empty_slot, metadata_size) =
            serde_json::from_slice(header).ok()?;
        let (metadata, library) = binary.split_at_checked(metadata_size)?;
        let (library, metadata) = (library.to_vec(), metadata.to_vec());
        Some(Artifact { source, library, metadata, warnings, has_empty_slot, is_stateless: false })
    }

    pub fn put(&mut self, key: Key, artifact: &Artifact) -> io::Result<()> {
        let Artifact { source, library, metadata, warnings, has_empty_slot, .. } = artifact;
        let header = serde_json::to_vec(&(source, warnings, has_empty_slot, metadata.len()))?;
        let content = [&header[..], b"\n", metadata, library].concat();
        let bytes = [FORMAT, &key.with(&content).to_bytes(), &content].concat();
        sideline_common::system::create_private_folder(&self.folder)?;
        let mut file = disk::temporary_in(&self.folder)?;
        file.write_all(&bytes)?;
        file.persist(self.folder.join(key.to_string()))?;

        self.size = match self.size.map(|size| size + bytes.len() as u64) {
            Some(size) if size <= self.limit => Some(size),
            _ => Some(self.evict()?),
        };
        Ok(())
    }

    /// Removes the least recently used files if the folder is over its limit, and returns the
    /// folder's size.
    fn evict(&self) -> io::Result<u64> {
        let mut files: Vec<(SystemTime, u64, PathBuf)> = fs::read_dir(&self.folder)?
            .flatten()
            .filter_map(|entry| {
                let facts = entry.metadata().ok()?;
                Some((facts.modified().ok()?, facts.len(), entry.path()))
            })
            .collect();
        files.sort();
        let mut size = files.iter().map(|(_, size, _)| size).sum();
        // The goal is well below the limit, so that the next line does not have to read the folder
        // again.
        let goal = if size > self.limit { self.limit / 4 * 3 } else { size };
        for (_, file_size, path) in files {
            if size <= goal {
                break;
            }
            // Another game that shares the cache may have removed the file already.
            let _ = fs::remove_file(path);
            size -= file_size;
        }
        Ok(size)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn artifact() -> Artifact {
        Artifact {
            source: "1\n".into(),
            library: b"code\n".repeat(190),
            metadata: b"types".into(),
            warnings: Vec::new(),
            has_empty_slot: true,
            is_stateless: false,
        }
    }

    fn key(number: u8) -> Key {
        Key::default().with([number])
    }

    #[test]
    fn a_damaged_or_misplaced_file_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = DiskCache::new(folder.path(), u64::MAX);
        cache.put(key(0), &artifact()).unwrap();
        assert_eq!(cache.get(key(0)), Some(artifact()));

        let path = cache.folder.join(key(0).to_string());
        fs::copy(&path, cache.folder.join(key(1).to_string())).unwrap();
        assert_eq!(cache.get(key(1)), None);
        let whole = fs::read(&path).unwrap();
        for at in (0..whole.len()).step_by(7) {
            let mut altered = whole.clone();
            altered[at] ^= 1;
            for damaged in [&altered[..], &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.get(key(0)), None);
            }
        }
    }

    #[test]
    fn a_killed_games_temporary_file_is_swept() {
        let folder = tempfile::tempdir().unwrap();
        let abandoned = disk::abandon_temporary_in(&folder.path().join("builds"));
        DiskCache::new(folder.path(), u64::MAX);
        assert!(!abandoned.exists());
    }

    #[test]
    fn the_least_recently_used_builds_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = DiskCache::new(folder.path(), 4500);
        for number in 0..4 {
            cache.put(key(number), &artifact()).unwrap();
            let file = File::open(cache.folder.join(key(number).to_string())).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(number.into())).unwrap();
        }
        cache.get(key(0)).unwrap();
        cache.put(key(4), &artifact()).unwrap();
        let kept: Vec<u8> = (0..5).filter(|&number| cache.get(key(number)).is_some()).collect();
        assert_eq!(kept, [0, 3, 4]);
    }
}
