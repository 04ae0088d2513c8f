//! How loaded code reaches the game's own copy of each crate.

use std::path::Path;

use crate::platform;
use crate::recipe::{Recipe, StampedCrate, StampedFile};

#[derive(Clone, Copy, Debug)]
pub enum Linking {
    /// The executable exports its symbols, and a library leaves them undefined.
    Thin,
    /// The game's crates are in this Rust `dylib`, and rustc links against it. It works on any system.
    Shared(&'static StampedCrate),
}

impl Linking {
    /// `None` if the game was built for neither.
    pub fn of(recipe: &'static Recipe) -> Option<Self> {
        let exports = recipe.values("-C").any(|option| option.contains("--export-dynamic"));
        if exports && platform::CAN_LINK_THIN {
            return Some(Self::Thin);
        }
        let home = platform::file_at(sideline_api::runtime::whereabouts())?;
        let is_home = |file: &StampedFile| Path::new(file.path).file_name() == home.file_name();
        recipe.externs.iter().find(|one| one.files.iter().any(is_home)).map(Self::Shared)
    }
}

/// The linker script of `sideline-build` puts this in place of each C symbol that only the game's
/// unused code refers to and that no library defines. Only loaded code can reach it.
#[expect(unsafe_code, reason = "the linker must find it by name")]
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
extern "C-unwind" fn __sideline_missing_symbol() -> ! {
    panic!("this code calls a C function that none of the game's libraries defines");
}
