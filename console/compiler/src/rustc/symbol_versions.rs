//! Makes loaded code call the same version of a C function as the game does.
//!
//! The loader binds a symbol that names no version to the oldest one, and glibc's oldest `realpath`
//! or `pthread_cond_wait` behaves differently from today's. A linker records the version only if it
//! is given the library. Reading libc takes the linker about 3 ms, so it is given only the
//! libraries that matter.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use sideline_link::objects::symbols_with_old_versions;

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
            let names = symbols_with_old_versions(&library).into_iter().flatten();
            all.extend(names.filter(|name| name != HARMLESS).map(|name| (name, library.clone())));
        }
        Self(all)
    }

    /// Returns the libraries that an object with these undefined symbols must be linked against.
    pub fn libraries_for(&self, undefined: &[&str]) -> BTreeSet<&PathBuf> {
        undefined.iter().filter_map(|&name| self.0.get(name)).collect()
    }
}
