//! Performs the thin link, which makes a library of only the line's own code. The game provides
//! every other symbol.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sideline_common::messages::build_record::BuildRecord;

use super::process::Process;
use super::symbol_versions::SymbolVersions;
use super::{Deadline, Failure};
use crate::game::obstacle::Obstacle;
use crate::game::toolchain::Toolchain;

pub const ALLOCATOR_OBJECT: &str = "allocator.o";

/// The name and content of the file that lists the statics of persistent items. For those symbols,
/// the first definition that is loaded is used by every library.
pub const SHARED_SYMBOLS: (&str, &str) = ("shared-symbols", "{ __sideline_*_static_*; };");

const OPTIONS: [&str; 11] = [
    "-flavor",
    "gnu",
    "-shared",
    // Except for those in this list, a line's own symbols are never taken from the game or from
    // another line.
    "--dynamic-list",
    SHARED_SYMBOLS.0,
    // Lets a panic unwind through the line.
    "--eh-frame-hdr",
    "--gc-sections",
    "--threads=1",
    // These give each library two memory mappings instead of four. The system limits their number.
    "--no-rosegment",
    "-znorelro",
    // lld waits here, for a linker script that names the line's files.
    "/dev/stdin",
];

pub struct Linker {
    program: PathBuf,
    pub versions: SymbolVersions,
}

impl Linker {
    pub fn new(record: &BuildRecord) -> Self {
        Self { program: Toolchain::of(record).lld(record), versions: SymbolVersions::default() }
    }

    pub fn waiting_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(OPTIONS);
        command
    }

    /// Links `object` and returns the library's content. Both files must be in the linker's working
    /// folder, and have names that need no quoting.
    pub fn link(
        &self,
        linker: &mut Process,
        object: &Path,
        library: &Path,
        deadline: &mut Deadline<'_>,
    ) -> Result<Vec<u8>, Failure> {
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        let mut inputs = format!("{ALLOCATOR_OBJECT} {}", name(object));
        let system = self.versions.libraries_for(object);
        inputs.extend(system.iter().map(|file| format!(" \"{}\"", file.display())));
        linker.send(&format!("INPUT({inputs}) OUTPUT({})", name(library)));
        let said = linker.read_to_end(deadline)?;
        // lld gives the file its name only when it is complete.
        fs::read(library).map_err(|_| Obstacle::ToolFailed { program: "the linker", said }.into())
    }
}
