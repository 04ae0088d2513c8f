//! Writes files so that a failure or a kill leaves no partial one, and follows symbolic links.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;

const TEMPORARY_PREFIX: &str = ".sideline-tmp-";

/// Symbolic links can form a cycle, so only this many are followed. Linux has the same limit.
const MOST_LINKS: usize = 40;

/// Creates a temporary file, to be filled and then renamed. It is locked, which tells [`sweep`]
/// that its game is still running.
pub fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        let file = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(folder)?;
        // A failure is harmless: on a file system without locks, `sweep` removes nothing.
        let _ = file.as_file().lock();
        // Another game's `sweep` may have removed the file before it was locked.
        if file.path().try_exists()? {
            return Ok(file);
        }
    }
}

/// Removes the temporary files that killed games have left in the folder.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX)
            && let Ok(file) = File::open(entry.path())
            && file.try_lock_shared().is_ok()
        {
            // What cannot be removed now is tried again at the next start.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Writes a file that does not exist yet. If writing fails, the file is removed again.
pub fn write_new(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    // Some file systems report a full disk only when the data is flushed.
    let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
    drop(file);
    written.inspect_err(|_| _ = fs::remove_file(path))
}

/// Resolves the symbolic links and `..` in an absolute path. Unlike with `fs::canonicalize`, the
/// path need not exist.
pub fn real_path(path: &Path) -> PathBuf {
    follow_links(path, &mut Vec::new())
}

/// Does what [`real_path`] does, and adds each link that it follows to `links`.
pub fn follow_links(path: &Path, links: &mut Vec<PathBuf>) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        if links.len() < MOST_LINKS
            && let Ok(target) = fs::read_link(&real)
        {
            links.push(real.clone());
            real.pop();
            real = follow_links(&real.join(target), links);
        }
    }
    real
}

/// For tests: leaves behind the file that a game would if it were killed while writing.
pub fn abandon_temporary_in(folder: &Path) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    let path = folder.join(format!("{TEMPORARY_PREFIX}killed"));
    fs::write(&path, "half").unwrap();
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_temporary_files_are_swept() {
        let folder = tempfile::tempdir().unwrap();
        let in_use = temporary_in(folder.path()).unwrap();
        let foreign = NamedTempFile::new_in(folder.path()).unwrap();
        let abandoned = abandon_temporary_in(folder.path());
        sweep(folder.path());
        assert!(in_use.path().exists() && foreign.path().exists() && !abandoned.exists());
    }

    #[test]
    #[cfg(unix)]
    fn links_are_followed_to_what_does_not_exist_and_a_cycle_ends() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("a")).unwrap();
        for (link, target) in [("a/file", "../b/new"), ("b", "c"), ("cycle", "cycle")] {
            std::os::unix::fs::symlink(target, root.join(link)).unwrap();
        }
        let mut links = Vec::new();
        assert_eq!(follow_links(&root.join("a/file"), &mut links), root.join("c/new"));
        assert_eq!(links, [root.join("a/file"), root.join("b")]);
        assert_eq!(real_path(&root.join("cycle")), root.join("cycle"));
    }
}
