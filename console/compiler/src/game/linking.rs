//! Determines how loaded code reaches the game's own copy of each crate.

use std::path::Path;

use sideline_common::messages::build_record::{BuildRecord, StampedCrate, StampedFile};

use crate::system;

#[derive(Clone, Copy, Debug)]
pub enum Linking {
    /// The executable exports its symbols, and a library leaves them undefined.
    Thin,
    /// The game's crates are in this Rust `dylib`, and rustc links against it. It works on any system.
    Shared(&'static StampedCrate),
}

impl Linking {
    /// Returns how the game was linked, or `None` if it was built for neither way.
    pub fn of(record: &'static BuildRecord, api_file: Option<&Path>) -> Option<Self> {
        let exports = record.values("-C").any(|option| option.contains("--export-dynamic"));
        if exports && system::CAN_LINK_THIN {
            return Some(Self::Thin);
        }
        let home = api_file?;
        let is_home = |file: &StampedFile| Path::new(file.path).file_name() == home.file_name();
        record.externs.iter().find(|one| one.files.iter().any(is_home)).map(Self::Shared)
    }
}
