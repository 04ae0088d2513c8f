//! Assembles rustc's command line, and reads its messages.

use std::fs;
use std::path::Path;
use std::process::Command;

use sideline_common::messages::build_record::BuildRecord;
use sideline_common::messages::project::{SCOPE_CRATE, USE_MARKER};
use sideline_common::messages::reload::SCRIPT_ROOT;

use super::linker::{ALLOCATOR_OBJECT, SHARED_SYMBOLS};
use super::process::{Process, Spawner, append_briefly, through_file};
use super::{Deadline, Failure, Snapshot};
use crate::codegen::rustc_json::{Diagnostic, DiagnosticLevel};
use crate::game::GameInfo;
use crate::game::inherited_options;
use crate::game::obstacle::Obstacle;
use crate::game::toolchain::Toolchain;

pub const CRATE_ROOT: &str = "crate_root.rs";
/// The environment variable that tells the derive on a script's or plugin's state to export its
/// entry point.
pub const HOT: &str = "SIDELINE_HOT";
const ALLOCATOR_SOURCE: &str = "allocator.rs";

/// How many diagnostics are kept. Nobody reads further, and a long line can have thousands.
pub const MOST_DIAGNOSTICS: usize = 20;

/// The file with the arguments that all lines have in common.
const LINE_ARGUMENTS: &str = "arguments";

const LINE_OPTIONS: [&str; 3] = [
    "--crate-type=cdylib",
    "-Coverflow-checks=on",
    // rustc abbreviates a type that is longer than this, and a variable of that type could then not
    // be named.
    "--diagnostic-width=4000",
];

pub const COMMON_OPTIONS: [&str; 5] = [
    "--error-format=json",
    // This makes rustc announce the object file, which saves waiting for it to exit.
    "--json=artifacts,diagnostic-short",
    "-Ccodegen-units=1",
    "-Cembed-bitcode=no",
    "-Csymbol-mangling-version=v0",
];

/// Whether `file`, as rustc names it, is a template that contains none of the user's code.
pub fn is_template(file: &str) -> bool {
    [CRATE_ROOT, SCRIPT_ROOT, ALLOCATOR_SOURCE].contains(&file)
}

pub struct Rustc {
    pub record: &'static BuildRecord,
    toolchain: Toolchain,
}

impl Rustc {
    /// Prepares the options, and writes the sources that every run of rustc needs into `folder`.
    pub fn new(game: &GameInfo, snapshot: &Snapshot, folder: &Path) -> Result<Self, Obstacle> {
        let of_game = if game.project.is_some() { SCOPE_CRATE } else { game.state_crate() };
        let root = sideline_templates::CRATE_ROOT
            .replace("{{crates}}", &format!("use ::{of_game} as _;"))
            .replace("{{printing}}", sideline_templates::PRINTING);
        for (name, text) in [
            (CRATE_ROOT, &*root),
            (ALLOCATOR_SOURCE, sideline_templates::ALLOCATOR),
            SHARED_SYMBOLS,
        ] {
            fs::write(folder.join(name), text).map_err(Obstacle::disk(folder))?;
        }
        let this = Self { record: game.record, toolchain: Toolchain::of(game.record) };
        let externs = game.record.crates().map(|stamped| (stamped.name, stamped));
        let mut common = this.bare_command();
        common.args(inherited_options(game.record)).args(COMMON_OPTIONS).args(LINE_OPTIONS);
        through_file(common.args(snapshot.arguments(externs)), &folder.join(LINE_ARGUMENTS))?;
        Ok(this)
    }

    /// A rustc that loads the game's crates, then waits for the name of a line's file.
    pub fn waiting_command(&self, object: &Path) -> Command {
        let mut command = self.line_command();
        command.args(["--emit=obj", "-o"]).arg(object);
        // The file is given by its bare name, since a comma in a path would end the option's value.
        let inputs = object.with_extension("d");
        command
            .arg(format!("--emit=dep-info={}", inputs.file_name().unwrap_or_default().display()));
        command
    }

    /// Returns the command that compiles a line, without the options that choose its output.
    pub fn line_command(&self) -> Command {
        let mut command = self.command();
        command.args([CRATE_ROOT, "--crate-name=line"]);
        command
    }

    pub fn compile_allocator(
        &self,
        spawner: &mut Spawner,
        deadline: &mut Deadline<'_>,
    ) -> Result<(), Failure> {
        let mut command = self.command();
        command.args([ALLOCATOR_SOURCE, "-Copt-level=1", "--emit=obj", "-o", ALLOCATOR_OBJECT]);
        await_code(&spawner.spawn(&mut command)?, deadline).map(drop)
    }

    pub fn check_version(&self, spawner: &mut Spawner) -> Result<(), Obstacle> {
        let process = spawner.spawn(Command::new(self.toolchain.program("rustc")).arg("-vV"))?;
        let found = process.read_to_end(&mut Deadline::new(&mut || false)).unwrap_or_default();
        if found == self.record.rustc_version {
            return Ok(());
        }
        let name =
            |version: &str| version.lines().next().unwrap_or("one that does not answer").to_owned();
        Err(Obstacle::ToolchainChanged {
            built: name(self.record.rustc_version),
            found: name(&found),
        })
    }

    fn command(&self) -> Command {
        let mut command = self.bare_command();
        command.arg(format!("@{LINE_ARGUMENTS}"));
        command
    }

    pub fn bare_command(&self) -> Command {
        self.tool("rustc")
    }

    /// Returns a command for rustc or rustdoc, with the environment that the game's options need.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.toolchain.program(name));
        command.env_remove(HOT).env("RUSTC_ICE", "0").env("RUST_BACKTRACE", "0");
        // A stable rustc accepts `-Z` options only with this variable, which may not be set when
        // the game is started.
        command.envs(self.record.values("-Z").next().map(|_| ("RUSTC_BOOTSTRAP", "1")));
        // Some derive macros look up how the package names their crate.
        command.envs(self.record.manifest_folder.map(|folder| ("CARGO_MANIFEST_DIR", folder)));
        command
    }
}

/// Waits until rustc has written its object file or its IR, and returns its warnings.
pub fn await_code(
    rustc: &Process,
    deadline: &mut Deadline<'_>,
) -> Result<Vec<Diagnostic>, Failure> {
    await_code_or_errors(rustc, MOST_DIAGNOSTICS, deadline)
}

/// Does what [`await_code`] does, and gives up after `most_errors`.
pub fn await_code_or_errors(
    rustc: &Process,
    most_errors: usize,
    deadline: &mut Deadline<'_>,
) -> Result<Vec<Diagnostic>, Failure> {
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    let mut said = String::new();
    while let Some(row) = rustc.next_row(deadline)? {
        if row.starts_with(r#"{"$message_type":"artifact""#) {
            let is_code =
                ["obj", "llvm-ir"].iter().any(|it| row.contains(&format!(r#""emit":"{it}""#)));
            match is_code && errors.is_empty() {
                true => return Ok(warnings),
                false => continue,
            }
        }
        let Ok(diagnostic) = serde_json::from_str::<Diagnostic>(&row) else {
            append_briefly(&mut said, &row);
            continue;
        };
        match diagnostic.level {
            DiagnosticLevel::Error if diagnostic.message.starts_with("aborting due to") => break,
            DiagnosticLevel::Error => errors.push(diagnostic),
            DiagnosticLevel::Ice => append_briefly(&mut said, &diagnostic.message),
            DiagnosticLevel::Warning if diagnostic.message.contains(USE_MARKER) => {}
            DiagnosticLevel::Warning if warnings.len() < MOST_DIAGNOSTICS => {
                warnings.push(diagnostic)
            }
            _ => {}
        }
        if errors.len() == most_errors {
            break;
        }
    }
    if errors.is_empty() {
        return Err(Obstacle::ToolFailed { program: "rustc", said: said.trim().to_owned() }.into());
    }
    errors.append(&mut warnings);
    Err(Failure::Errors(errors))
}
