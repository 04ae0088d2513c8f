//! Builds in the portable mode, in which rustc is started for each build and links it against the
//! game's `dylib`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;
use std::process::Command;

use sideline_common::messages::build_record::StampedCrate;
use sideline_common::messages::library::LIBRARY_PREFIX;

use super::Artifact;
use super::process::append_briefly;
use super::{Deadline, Driver, Failure, Urgency, command};
use crate::codegen::rustc_json::Diagnostic;
use crate::game::obstacle::Obstacle;
use crate::system::IMPORT_LIBRARY_ENDING;
use crate::system::key::Key;

/// The `-C` options that choose the linker. The game's link arguments may suit only an executable.
const LINKER_OPTIONS: [&str; 2] = ["linker", "linker-flavor"];

impl Driver {
    /// `command` compiles the crate `name`. The artifact's `source` is the name of the library's
    /// file, by which others find it, and its `metadata` is its import library, if it has one.
    pub(super) fn link_shared(
        &mut self,
        mut command: Command,
        (name, identity): (&str, Key),
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> Result<Artifact, Failure> {
        let (record, folder) = (self.tools.rustc.record, self.tools.spawner.folder().to_owned());
        // A linker that outlives a cancelled rustc must not write among the next build's files.
        let output = tempfile::tempdir_in(&folder).map_err(Obstacle::disk(&folder))?;
        let ending = format!("-{LIBRARY_PREFIX}{identity}");
        command.args(["--emit=link", "-Cprefer-dynamic", "-Cstrip=debuginfo", "--out-dir"]);
        command.arg(output.path()).arg(format!("-Cextra-filename={ending}"));
        for option in LINKER_OPTIONS {
            command.args(record.codegen(option).map(|value| format!("-C{option}={value}")));
        }
        let native = record.values("-L").filter(|path| !path.starts_with("dependency="));
        command.args(native.map(|path| format!("-L{path}")));

        let rustc = self.tools.start(through_file(&command, output.path())?, urgency)?;
        let compiled = command::await_code(&rustc, deadline);
        self.tools.retire(rustc);
        let warnings = compiled.map_err(|failure| match &failure {
            Failure::Errors(errors) => self
                .shared
                .and_then(|shared| find_cause(errors, shared))
                .map_or(failure, Into::into),
            _ => failure,
        })?;
        let file = format!("{DLL_PREFIX}{name}{ending}{DLL_SUFFIX}");
        let read = |ending: &str| {
            fs::read(output.path().join(format!("{file}{ending}"))).map_err(Obstacle::disk(&folder))
        };
        let metadata = IMPORT_LIBRARY_ENDING.map(read).transpose()?.unwrap_or_default();
        Ok(Artifact { library: read("")?, metadata, source: file, warnings, ..Artifact::default() })
    }
}

/// The same command with its arguments in a response file: Windows allows it 32,767 characters.
pub fn through_file(command: &Command, folder: &Path) -> Result<Command, Obstacle> {
    let rows: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    let file = folder.join("arguments");
    fs::write(&file, rows.join("\n")).map_err(Obstacle::disk(folder))?;
    let mut short = Command::new(command.get_program());
    short.arg(format!("@{}", file.display()));
    for (variable, value) in command.get_envs() {
        match value {
            Some(value) => short.env(variable, value),
            None => short.env_remove(variable),
        };
    }
    Ok(short)
}

/// Explains a failure to link. The snapshot holds only the metadata of each crate, so that rustc
/// cannot link a second copy of it.
fn find_cause(errors: &[Diagnostic], shared: &StampedCrate) -> Option<Obstacle> {
    let first = errors.first().filter(|first| first.spans.is_empty())?;
    if first.message.contains("required to be available in rlib format") {
        let name = first.message.split('`').nth(1)?.to_owned();
        return Some(Obstacle::NotShared { name, library: shared.name });
    }
    let mut said = first.message.starts_with("link").then(|| first.message.clone())?;
    first.children.last().inspect(|note| append_briefly(&mut said, &format!(": {}", note.message)));
    Some(Obstacle::LinkFailed(said))
}
