//! Determines how loaded code reaches the game's own copy of each crate.

use std::path::Path;

use sideline_common::messages::build_record::{BuildRecord, StampedCrate, StampedFile};

#[derive(Clone, Copy, Debug)]
pub enum Linking {
    /// The executable keeps every function, and loaded code takes its symbols from there.
    Executable,
    /// The game's crates are in this Rust `dylib`, and loaded code takes its symbols from there.
    Shared(&'static StampedCrate),
}

impl Linking {
    /// Returns how an embedded console's game was linked, or `None` if it was built for neither way.
    pub fn of(record: &'static BuildRecord, api_file: Option<&Path>) -> Option<Self> {
        if record.values("-C").any(|option| option.contains("--export-dynamic")) {
            return Some(Self::Executable);
        }
        let home = api_file?;
        let is_home = |file: &StampedFile| Path::new(file.path).file_name() == home.file_name();
        record.externs.iter().find(|one| one.files.iter().any(is_home)).map(Self::Shared)
    }
}
