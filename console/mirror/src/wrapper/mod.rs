//! Stands in for rustc, as cargo's `RUSTC_WORKSPACE_WRAPPER`.

mod attempts;
mod binary;
mod built;
mod executable;
mod exports;
mod findings;
mod live_parts;
mod logger;
mod mirror;
mod symbol_table;
mod unit;

use std::env;
use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use sideline_link::Format;

pub use self::built::{BuiltGame, CrateParts};
use self::mirror::Mirror;
use self::unit::Unit;
pub use self::unit::touch_crates_of;
pub use crate::points::Row;
use crate::rustc::invocation::Invocation;
use crate::rustc::macros;

/// The environment variable that holds the [`Settings`] as JSON. Its presence tells the command that
/// cargo has started it.
pub const SETTINGS_VARIABLE: &str = "SIDELINE_MIRROR";

/// The environment variable that is set while the running game is being edited. The binary is then
/// compiled and not linked.
pub const EDIT_VARIABLE: &str = "SIDELINE_EDIT";

/// The environment variable that holds the probes of such a build, as JSON.
pub const PROBES_VARIABLE: &str = "SIDELINE_PROBES";

/// A change to any of these makes cargo build the workspace's crates again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// Tells the builds of the command apart.
    pub version: String,
    /// The folder in which the wrapper leaves word for the command.
    pub folder: PathBuf,
    /// The folder with the agent and its dependencies, and their files by crate name.
    pub agent_folders: Vec<PathBuf>,
    pub agent_crates: Vec<(String, PathBuf)>,
    /// The toolchain's folder, and the output of its `rustc -vV`.
    pub sysroot: PathBuf,
    pub rustc_version: String,
    /// The target that cargo has been asked for, if any.
    pub target: Option<String>,
    /// Whether the game and its libraries are linked without the toolchain's lld.
    pub is_portable: bool,
    pub rows: Vec<Row>,
}

impl Settings {
    pub fn host(&self) -> &str {
        self.rustc_version.lines().find_map(|row| row.strip_prefix("host: ")).unwrap_or_default()
    }

    /// Returns the target that the game is built for.
    pub fn triple(&self) -> &str {
        self.target.as_deref().unwrap_or(self.host())
    }

    pub fn format(&self) -> Format {
        Format::of(self.triple()).expect("the command refuses other targets")
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(name).with_extension(env::consts::EXE_EXTENSION)
    }

    /// The wrapper creates this file if a crate that is already built must be built again.
    pub fn rebuild_request(&self) -> PathBuf {
        self.folder.join("build-again")
    }

    pub(crate) fn agent_crate(&self, name: &str) -> &Path {
        let found = self.agent_crates.iter().find(|(known, _)| known == name);
        found.map_or(Path::new(""), |(_, file)| file)
    }
}

/// Compiles a crate. `arguments` start with the path of rustc. Returns whether it succeeded.
pub fn run_as_rustc(settings: &str, arguments: Vec<OsString>) -> anyhow::Result<bool> {
    let settings: Settings = serde_json::from_str(settings)?;
    let (rustc, rest) = arguments.split_first().context("cargo has named no rustc")?;
    let words = rest.iter().map(|word| word.to_string_lossy().into_owned());
    let mut invocation = Invocation::parse(rustc.into(), words);
    let search: Vec<_> =
        settings.agent_folders.iter().map(|it| format!("dependency={}", it.display())).collect();
    if !is_part_of_game(&invocation, &settings) {
        macros::move_old_build_aside(&invocation).context("cannot move the crate's old DLL")?;
        // A build script may depend on a library that has been opened, and so needs the agent.
        let search = search.iter().map(|folder| format!("-L{folder}"));
        return Ok(Command::new(rustc).args(rest).args(search).status()?.success());
    }
    invocation = search.iter().fold(invocation, |all, folder| all.with("-L", folder));
    if let Some(option) = Format::codegen_option(settings.triple()) {
        invocation = invocation.with("-C", option);
    }
    let unit = Unit::new(invocation, settings, env::current_dir()?)?;
    // The process ends next, and freeing the syntax trees would only delay cargo.
    let mut mirror = ManuallyDrop::new(Mirror::of(&unit)?);
    if unit.is_binary() {
        binary::build(&unit, &mut mirror)
    } else {
        unit.build_library(&mut mirror)
    }
}

/// Returns false for build scripts, procedural macros and the questions that cargo asks rustc.
fn is_part_of_game(invocation: &Invocation, settings: &Settings) -> bool {
    invocation.input().is_some_and(|input| input.is_file())
        && invocation.value("--out-dir").is_some()
        && invocation.value("--crate-name").is_some_and(|it| !it.starts_with("build_script_"))
        && invocation.values("--crate-type").all(|kind| kind != "proc-macro")
        && invocation.value("--target").is_some() == settings.target.is_some()
        // A build script may try rustc out on a file of its own.
        && env::var_os("CARGO_CRATE_NAME").is_some()
}
