//! Makes loaded code call the same version of a C function as the game does.
//!
//! The loader binds a symbol that names no version to the oldest one, and glibc's oldest `realpath`
//! or `pthread_cond_wait` behaves differently from today's. A linker records the version only if it
//! is given the library. Reading libc takes the linker about 3 ms, so it is given only the
//! libraries that matter.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::elf;
use crate::system;

/// A symbol whose version is ignored. Nearly every line calls it, and its old version differs only
/// in allowing the two ranges to overlap.
const HARMLESS: &str = "memcpy";

/// Each symbol with several versions in the game's system libraries, and the library that has it.
#[derive(Default)]
pub struct SymbolVersions(HashMap<String, PathBuf>);

impl SymbolVersions {
    pub fn in_process(game: u32) -> Self {
        let mut all = HashMap::new();
        for library in system::loaded_libraries(game) {
            let names = elf::symbols_with_old_versions(&library).into_iter().flatten();
            all.extend(names.filter(|name| name != HARMLESS).map(|name| (name, library.clone())));
        }
        Self(all)
    }

    /// The libraries that `object` must be linked against.
    pub fn libraries_for(&self, object: &Path) -> BTreeSet<&PathBuf> {
        let undefined = elf::undefined_symbols(object).into_iter().flatten();
        undefined.filter_map(|name| self.0.get(&name)).collect()
    }
}
