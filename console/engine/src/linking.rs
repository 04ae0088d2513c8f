//! How loaded code reaches the game's own copy of each crate.

use std::path::Path;

use crate::platform;
use crate::recipe::{Recipe, StampedCrate};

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
        let is_home = |one: &&StampedCrate| Path::new(one.file).file_name() == home.file_name();
        recipe.externs.iter().find(is_home).map(Self::Shared)
    }
}
