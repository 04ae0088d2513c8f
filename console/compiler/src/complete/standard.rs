//! Reads the standard library's pages from the toolchain's documentation.

use std::path::PathBuf;
use std::sync::Arc;

use super::memo::Memo;
use super::page::{self, Page};
use crate::game::GameInfo;
use crate::game::toolchain::Toolchain;
use crate::system::key::Key;

pub struct StandardDocs {
    folder: PathBuf,
    version: Key,
    pages: Arc<Memo<Option<Page>>>,
}

impl StandardDocs {
    pub fn of(game: &GameInfo) -> Self {
        let (folder, version) = (Toolchain::of(game.record).docs(), game.record.rustc_version);
        Self { folder, version: Key::default().with(version), pages: Memo::of(game) }
    }

    pub fn has(&self, path: &str) -> bool {
        self.file_of(path).is_some()
    }

    /// The page is `None` if there is no such item, or the documentation is not installed.
    pub fn page(&self, path: &str) -> Arc<Option<Page>> {
        let Some(file) = self.file_of(path) else { return Arc::default() };
        self.pages.get(self.version.with(path), || Page::read_file(&file))
    }

    fn file_of(&self, path: &str) -> Option<PathBuf> {
        let Some((module, name)) = path.rsplit_once("::") else {
            let name = if path == "std" { "index".into() } else { format!("primitive.{path}") };
            return Some(self.folder.join(format!("std/{name}.html"))).filter(|it| it.exists());
        };
        // A type's name has the crate that defines it, whose private modules std does not repeat.
        ["std", "alloc", "core"].into_iter().find_map(|root| {
            let folder = self.folder.join(module.replacen("std", root, 1).replace("::", "/"));
            // The module's page is preferred, because `std::f32` means the module.
            let of_module = Some(folder.join(name).join("index.html")).filter(|it| it.exists());
            of_module.or_else(|| page::file_in(&folder, name))
        })
    }
}
