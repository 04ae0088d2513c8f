//! Keeps the crates that the running game was built from, while cargo builds newer ones.
//!
//! cargo replaces a library's file under the same name, perhaps with other layouts in it. A hard
//! link, or else a copy, keeps the old content. The direct dependencies are compared with their
//! stamps here, and rustc itself refuses any indirect one that is not the build which they refer to.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once, Weak};
use std::time::UNIX_EPOCH;
use std::{fs, io, ptr};

use sideline_build::artifacts;
use sideline_common::messages::build_record::{BuildRecord, StampedCrate, StampedFile};
use sideline_common::system::scratch::Scratch;

use super::trimmed::{self, Format};
use crate::game::obstacle::Obstacle;
use crate::game::toolchain::Toolchain;
use crate::system::locked;

pub struct Snapshot {
    record: &'static BuildRecord,
    scratch: Scratch,
    /// The folder with the [`trimmed`] copies. A bundled game has none.
    trimmed: Option<PathBuf>,
    trimming: Once,
}

impl Snapshot {
    /// Returns the snapshot that all of a game's threads share. `private_folder` is where a bundle
    /// is kept, and also the crates of a target folder that is not writable. Without it, a bundled
    /// game gets `None`.
    pub fn share(
        record: &'static BuildRecord,
        private_folder: Option<&Path>,
    ) -> Result<Option<Arc<Self>>, Obstacle> {
        static LATEST: Mutex<Weak<Snapshot>> = Mutex::new(Weak::new());
        let mut latest = locked(&LATEST);
        let is_good =
            |snapshot: &Arc<Self>| ptr::eq(snapshot.record, record) && snapshot.scratch.exists();
        let snapshot = match (latest.upgrade().filter(is_good), private_folder) {
            (Some(snapshot), _) => snapshot,
            _ if record.bundled.is_empty() => Arc::new(Self::pin_all(record, private_folder)?),
            (_, Some(folder)) => {
                Arc::new(Self::unpack(record, folder).map_err(Obstacle::disk(folder))?)
            }
            (_, None) => return Ok(None),
        };
        *latest = Arc::downgrade(&snapshot);
        Ok(Some(snapshot))
    }

    fn unpack(record: &'static BuildRecord, parent: &Path) -> io::Result<Self> {
        let scratch = Scratch::create(parent)?;
        for (name, content) in record.bundled {
            fs::write(scratch.path().join(name), content)?;
        }
        Ok(Self { record, scratch, trimmed: None, trimming: Once::new() })
    }

    fn pin_all(
        record: &'static BuildRecord,
        private_folder: Option<&Path>,
    ) -> Result<Self, Obstacle> {
        let files = record.crates().flat_map(|stamped| stamped.files);
        let direct: Vec<PathBuf> = files.map(|file| file.path.into()).collect();
        if let Some(gone) = direct.iter().find(|file| !file.exists()) {
            return Err(Obstacle::TargetDeleted { path: gone.clone() });
        }
        // The snapshot is kept near the libraries, because a hard link cannot cross file systems.
        let first = direct.first().ok_or(Obstacle::NotBuiltByCargo)?;
        let parent = artifacts::profile_folder(first).join("sideline-pinned");
        let scratch = Scratch::create(&parent)
            .or_else(|error| private_folder.map_or(Err(error), Scratch::create))
            .map_err(Obstacle::disk(&parent))?;
        // Under `sideline run`, the last folder is cargo's. Those before it may be of an edit.
        let cargos = record.dependency_folders.last().map(Path::new);
        let trimmed = cargos.map(|folder| artifacts::trimmed_folder(&folder.join("crate")));
        let snapshot = Self { record, scratch, trimmed, trimming: Once::new() };

        let all = artifacts::all_in(record.dependency_folders);
        let link = |file: &PathBuf| snapshot.pin(file, |from, to| fs::hard_link(from, to));
        if all.iter().chain(&direct).try_for_each(link).is_err() {
            // Copies take disk space, so the other builds in the folder are left out.
            let needed = artifacts::needed_by(&direct, record.dependency_folders);
            let copy = |file: &PathBuf| snapshot.pin(file, |from, to| fs::copy(from, to).map(drop));
            needed.iter().try_for_each(copy).map_err(Obstacle::disk(snapshot.scratch.path()))?;
        }
        let is_same =
            |file: &StampedFile| is_as_stamped(&snapshot.path_of(file.path.as_ref()), file);
        match record.crates().find(|stamped| !stamped.files.iter().all(is_same)) {
            Some(other) => Err(snapshot.changed(format!("`{}` has been built again", other.name))),
            None => Ok(snapshot),
        }
    }

    /// Returns the arguments that make rustc use these crates, each under the name that it is
    /// paired with.
    pub fn arguments<'a>(
        &self,
        externs: impl Iterator<Item = (&'a str, &'a StampedCrate)>,
    ) -> Vec<OsString> {
        let joined =
            |start: String, path: &Path| [start.as_ref(), path.as_os_str()].into_iter().collect();
        let externs = externs.flat_map(|(name, stamped)| {
            let files = stamped.files.iter().map(|file| self.path_of(file.path.as_ref()));
            files.map(move |file| joined(format!("--extern={name}="), &file))
        });
        let folders = [self.scratch.path()].into_iter().chain(self.trimmed.as_deref());
        externs.chain(folders.map(|folder| joined("-Ldependency=".into(), folder))).collect()
    }

    /// Makes the trimmed copies that are missing, of all but the game's `own` crates. Without them lines
    /// are only slower, so a failure is not reported.
    pub fn trim(&self, own: &[&str]) {
        let Some(folder) = &self.trimmed else { return };
        self.trimming.call_once(|| {
            let pinned = self.scratch.path();
            trimmed::remove_unused(folder, pinned);
            let files = self.record.crates().flat_map(|stamped| stamped.files);
            let direct = files.map(|file| self.path_of(file.path.as_ref()));
            let direct = direct.map(|file| file.with_extension("rmeta"));
            let hashes = BTreeSet::from_iter(direct.flat_map(|it| artifacts::hashes_below(&it)));
            let mut needed = artifacts::all_in(&[pinned]);
            needed.retain(|file| artifacts::hash_of(file).is_some_and(|it| hashes.contains(it)));
            let rustc = Toolchain::of(self.record).program("rustc");
            let format = Format::remembered((&rustc, self.record.rustc_version), folder);
            let _ = format.map(|format| format.trim(&needed, own, folder));
        });
    }

    pub fn is_in(&self, folder: &Path) -> bool {
        self.scratch.path().starts_with(folder)
    }

    pub fn check_still_there(&self) -> Result<(), Obstacle> {
        match self.scratch.exists() {
            true => Ok(()),
            false => Err(Obstacle::TargetDeleted { path: self.scratch.path().to_owned() }),
        }
    }

    pub fn changed(&self, detail: String) -> Obstacle {
        Obstacle::TargetChanged { detail, package: self.record.package.unwrap_or("PACKAGE") }
    }

    fn path_of(&self, original: &Path) -> PathBuf {
        self.scratch.path().join(original.file_name().unwrap_or_default())
    }

    fn pin(&self, original: &Path, make: fn(&Path, &Path) -> io::Result<()>) -> io::Result<()> {
        let snapshot = self.path_of(original);
        // Copying onto a hard link would empty the original.
        if snapshot.exists() {
            return Ok(());
        }
        match make(original, &snapshot) {
            // A build that is under way may remove a file. If it was needed, rustc will say so.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            made => made,
        }
    }
}

/// Whether the file matches its stamp. The modification time is only a shortcut that saves reading
/// the file, since archiving and copying change the time but keep the content.
fn is_as_stamped(file: &Path, stamp: &StampedFile) -> bool {
    fs::metadata(file).is_ok_and(|facts| {
        let modified = facts.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        facts.len() == stamp.size
            && (modified.is_some_and(|time| time.as_nanos() == stamp.modified_nanos)
                || fs::read(file).is_ok_and(|bytes| artifacts::checksum(&bytes) == stamp.checksum))
    })
}
