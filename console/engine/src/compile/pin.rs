//! Keeps the crates that the running game was built from, while cargo builds newer ones.
//!
//! cargo replaces a library's file under the same name, perhaps with other layouts in it. A hard
//! link keeps the old content. The direct dependencies are compared with their stamps here, and
//! rustc itself refuses any indirect one that is not the build which they refer to.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::UNIX_EPOCH;
use std::{fs, io, ptr};

use crate::obstacle::Obstacle;
use crate::recipe::{Recipe, StampedCrate};
use crate::scratch::Scratch;

pub struct Pinned {
    recipe: &'static Recipe,
    scratch: Scratch,
}

impl Pinned {
    /// One serves all of a game's threads. A bundle is unpacked in `private_folder`, without which
    /// it gives `None`.
    pub fn share(
        recipe: &'static Recipe,
        private_folder: Option<&Path>,
    ) -> Result<Option<Arc<Self>>, Obstacle> {
        static LATEST: Mutex<Weak<Pinned>> = Mutex::new(Weak::new());
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        let is_good =
            |pinned: &Arc<Self>| ptr::eq(pinned.recipe, recipe) && pinned.scratch.exists();
        let pinned = match (latest.upgrade().filter(is_good), private_folder) {
            (Some(pinned), _) => pinned,
            _ if recipe.bundled.is_empty() => Arc::new(Self::link_all(recipe)?),
            (_, Some(folder)) => {
                Arc::new(Self::unpack(recipe, folder).map_err(Obstacle::disk(folder))?)
            }
            (_, None) => return Ok(None),
        };
        *latest = Arc::downgrade(&pinned);
        Ok(Some(pinned))
    }

    fn unpack(recipe: &'static Recipe, parent: &Path) -> io::Result<Self> {
        let scratch = Scratch::create(parent)?;
        for (name, content) in recipe.bundled {
            fs::write(scratch.path().join(name), content)?;
        }
        Ok(Self { recipe, scratch })
    }

    fn link_all(recipe: &'static Recipe) -> Result<Self, Obstacle> {
        if let Some(gone) = recipe.crates().find(|stamped| !Path::new(stamped.file).exists()) {
            return Err(Obstacle::TargetDeleted { path: gone.file.into() });
        }
        // Beside the libraries, because a hard link cannot leave its file system.
        let first_folder = recipe.dependency_folders.first().ok_or(Obstacle::NotBuiltByCargo)?;
        let parent = Path::new(first_folder).with_file_name("sideline-pinned");
        let scratch = Scratch::create(&parent).map_err(Obstacle::disk(&parent))?;
        let pinned = Self { recipe, scratch };

        for folder in recipe.dependency_folders {
            pinned.link_libraries(Path::new(folder)).map_err(Obstacle::disk(&parent))?;
        }
        for stamped in recipe.crates() {
            pinned.link(Path::new(stamped.file)).map_err(Obstacle::disk(&parent))?;
            if !is_as_stamped(&pinned.path_of(Path::new(stamped.file)), stamped) {
                return Err(pinned.changed(format!("`{}` has been built again", stamped.name)));
            }
        }
        Ok(pinned)
    }

    /// What tells rustc to use these crates, each under the name beside it.
    pub fn arguments<'a>(
        &self,
        externs: impl Iterator<Item = (&'a str, &'a StampedCrate)>,
    ) -> Vec<OsString> {
        let joined =
            |start: String, path: &Path| [start.as_ref(), path.as_os_str()].into_iter().collect();
        let externs = externs.map(|(name, stamped)| {
            joined(format!("--extern={name}="), &self.path_of(Path::new(stamped.file)))
        });
        externs.chain([joined("-Ldependency=".into(), self.scratch.path())]).collect()
    }

    pub fn check_still_there(&self) -> Result<(), Obstacle> {
        match self.scratch.exists() {
            true => Ok(()),
            false => Err(Obstacle::TargetDeleted { path: self.scratch.path().to_owned() }),
        }
    }

    pub fn changed(&self, detail: String) -> Obstacle {
        Obstacle::TargetChanged { detail, package: self.recipe.package.unwrap_or("PACKAGE") }
    }

    fn path_of(&self, original: &Path) -> PathBuf {
        self.scratch.path().join(original.file_name().unwrap_or_default())
    }

    fn link_libraries(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let file = entry.path();
            let is_needed = match file.extension().and_then(|extension| extension.to_str()) {
                // A `lib` is the import library of a DLL.
                Some("rmeta" | "lib" | std::env::consts::DLL_EXTENSION) => true,
                Some("rlib") => !file.with_extension("rmeta").exists(),
                _ => false,
            };
            if is_needed {
                self.link(&file)?;
            }
        }
        Ok(())
    }

    fn link(&self, original: &Path) -> io::Result<()> {
        use io::ErrorKind::{AlreadyExists, NotFound};
        match fs::hard_link(original, self.path_of(original)) {
            // A build that is under way may remove a file. If it was needed, rustc will say so.
            Err(error) if matches!(error.kind(), AlreadyExists | NotFound) => Ok(()),
            linked => linked,
        }
    }
}

fn is_as_stamped(file: &Path, stamped: &StampedCrate) -> bool {
    fs::metadata(file).is_ok_and(|facts| {
        let modified = facts.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        facts.len() == stamped.size
            && modified.unwrap_or_default().as_nanos() == stamped.modified_nanos
    })
}
