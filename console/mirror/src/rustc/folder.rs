//! Writes the mirror's files. Each has its absolute path below the mirror's folder, and is
//! surrounded by links to the original's neighbours, so that relative paths find what they did.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::source::SourceFile;

pub struct MirrorFolder(pub PathBuf);

impl MirrorFolder {
    /// Creates the folder anew, with a copy of each file. rustc is to run in `workspace`'s mirror.
    pub fn create(folder: PathBuf, files: &[SourceFile], workspace: &Path) -> io::Result<Self> {
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let mirror = Self(folder);
        // Folders above the workspace can be large, so they are linked only as far as `..` may lead.
        let ups = |row: &str| row.matches("../").count();
        let most_ups = files.iter().flat_map(|file| file.text.lines()).map(ups).max().unwrap_or(0);
        let mut linked = BTreeSet::from([workspace]);
        fs::create_dir_all(mirror.path_of(workspace))?;
        // All real files come before any link, so that nothing is ever written through a link.
        for SourceFile { path, text } in files {
            fs::create_dir_all(mirror.path_of(path).with_file_name(""))?;
            fs::write(mirror.path_of(path), text)?;
            let above = path.ancestors().skip(1).enumerate();
            let near =
                above.filter(|(ups, folder)| *ups <= most_ups || folder.starts_with(workspace));
            linked.extend(near.map(|(_, folder)| folder));
        }
        for entry in linked.into_iter().flat_map(fs::read_dir).flatten().flatten() {
            let (original, link) = (entry.path(), mirror.path_of(&entry.path()));
            // A link to the target folder would make a cycle.
            if link.symlink_metadata().is_err() && !mirror.0.starts_with(&original) {
                make_link(&original, &link)?;
            }
        }
        Ok(mirror)
    }

    pub fn path_of(&self, original: &Path) -> PathBuf {
        let names = original.components().filter(|part| matches!(part, Component::Normal(_)));
        self.0.components().chain(names).collect()
    }

    /// Makes a dep-info file name the originals, so that cargo notices when they change.
    pub fn restore_paths(&self, dep_info: &str) -> String {
        dep_info.replace(&escaped(&self.0), "")
    }
}

/// Writes a path as a dep-info file has it.
pub fn escaped(path: &Path) -> String {
    path.display().to_string().replace(' ', "\\ ")
}

#[cfg(unix)]
fn make_link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(not(unix))]
fn make_link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
