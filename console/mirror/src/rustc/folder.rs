//! Writes the mirror's files. Each has its absolute path below the mirror's folder, and is
//! surrounded by links to the original's neighbours, so that relative paths find what they did.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::source::SourceFile;

/// Windows keeps this limit even where long paths are turned on.
const LONGEST_WORKING_FOLDER: usize = 258;

pub struct MirrorFolder {
    folder: PathBuf,
    roots: BTreeSet<PathBuf>,
}

impl MirrorFolder {
    /// Creates the folder anew, with a copy of each file. rustc is to run in `workspace`'s mirror.
    pub fn create(folder: PathBuf, files: &[SourceFile], workspace: &Path) -> io::Result<Self> {
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let paths = files.iter().map(|file| &*file.path).chain([workspace]);
        let mirror = Self {
            folder,
            roots: paths.filter_map(|it| Some(it.ancestors().last()?.into())).collect(),
        };
        if cfg!(windows) && mirror.path_of(workspace).as_os_str().len() > LONGEST_WORKING_FOLDER {
            let cure = "move the project to a shorter path, or name one with `--target-dir`";
            return Err(io::Error::other(format!(
                "Windows cannot run rustc in so deep a folder; {cure}"
            )));
        }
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
            if link.symlink_metadata().is_err() && !mirror.folder.starts_with(&original) {
                make_link(&original, &link)?;
            }
        }
        Ok(mirror)
    }

    pub fn path_of(&self, original: &Path) -> PathBuf {
        let names = original.components().filter_map(|part| match part {
            Component::Prefix(drive) => {
                Some(drive.as_os_str().to_string_lossy().replace([':', '\\', '/', '?'], "").into())
            }
            Component::Normal(name) => Some(name.to_owned()),
            _ => None,
        });
        self.folder.join(PathBuf::from_iter(names))
    }

    /// Returns each root folder of the originals, such as a drive, after the folder that stands for it.
    pub fn roots(&self) -> impl Iterator<Item = (PathBuf, &Path)> {
        self.roots.iter().map(|root| (self.path_of(root), &**root))
    }

    /// Makes a dep-info file name the originals, so that cargo notices when they change.
    pub fn restore_paths(&self, dep_info: &str) -> String {
        let restore = |text: String, (mirror, root): (PathBuf, &Path)| {
            text.replace(&escaped(&mirror.join("")), &escaped(root))
        };
        self.roots().fold(dep_info.into(), restore)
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

/// Windows lets few users make symbolic links, and anyone make these two kinds.
#[cfg(windows)]
fn make_link(original: &Path, link: &Path) -> io::Result<()> {
    let linked = match original.is_dir() {
        true => junction::create(original, link),
        false => fs::hard_link(original, link),
    };
    // Neither can lead to another computer, and a hard link not even to another drive. If a neighbour
    // that is left out is needed after all, rustc names it.
    let _ = linked.or_else(|_| copy_all(original, link));
    Ok(())
}

#[cfg(windows)]
fn copy_all(original: &Path, copy: &Path) -> io::Result<()> {
    if !original.is_dir() {
        return fs::copy(original, copy).map(drop);
    }
    fs::create_dir_all(copy)?;
    let mut entries = fs::read_dir(original)?.flatten();
    entries.try_for_each(|entry| make_link(&entry.path(), &copy.join(entry.file_name())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_has_the_neighbours_and_leads_back_to_the_originals() {
        let home = tempfile::Builder::new().prefix("é ").tempdir().unwrap();
        let (workspace, folder) = (home.path().join("game"), home.path().join("mirror"));
        let source = workspace.join("src").join("main.rs");
        for (file, text) in [(&source, "old"), (&workspace.join("art").join("map.txt"), "map")] {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        for _ in 0..2 {
            let files = [SourceFile { path: source.clone(), text: "new".into() }];
            let mirror = MirrorFolder::create(folder.clone(), &files, &workspace).unwrap();
            let copy = mirror.path_of(&source);
            assert!(copy.starts_with(&folder));
            let texts = [&source, &copy, &copy.with_file_name("../art/map.txt")];
            assert_eq!(texts.map(|it| fs::read_to_string(it).unwrap()), ["old", "new", "map"]);
            assert_eq!(mirror.restore_paths(&escaped(&copy)), escaped(&source));
        }
    }
}
