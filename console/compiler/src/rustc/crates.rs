//! Compiles a script or a plugin: a crate of its own, with the options that cargo would give it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use sideline_common::messages::build_record::StampedCrate;
use sideline_link::objects;

use super::Artifact;
use super::command::{self, COMMON_OPTIONS, HOT};
use super::process::through_file;
use super::{Deadline, Driver, Failure, Snapshot, Urgency};
use crate::game::inherited_options;
use crate::game::obstacle::Obstacle;
use crate::system::key::Key;

/// The output folder, within the tools' working folder. It is emptied for each crate.
const OUTPUT: &str = "crate";

/// How the names of cargo's variables that describe a package begin.
const PACKAGE_VARIABLES: [&str; 6] =
    ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_", "CARGO_CRATE_", "CARGO_PRIMARY_", "OUT_DIR"];

#[derive(Clone, Debug, Default)]
pub struct CrateJob {
    pub name: String,
    /// The crate root, as an absolute path or as one of the paths in `generated`.
    pub root: PathBuf,
    /// Files to write, by relative path.
    pub generated: Vec<(String, String)>,
    /// The edition, or `None` to use the game's.
    pub edition: Option<String>,
    pub features: Vec<String>,
    /// Whether other crates will be compiled against this one.
    pub is_library: bool,
    /// The game's crates, each by the name that this one knows it by.
    pub externs: Vec<(String, &'static StampedCrate)>,
    pub environment: Vec<(&'static str, String)>,
    /// Set for two builds of one source that must have the same types.
    pub identity: Option<Key>,
    /// Whether it is left unoptimised in an optimised game.
    pub is_quick: bool,
}

/// A loaded crate that the one being compiled depends on.
pub struct Dependency<'a> {
    /// The name by which the crate knows this dependency, or `None` if the dependency is only
    /// indirect.
    pub known_as: Option<&'a str>,
    pub name: &'a str,
    pub artifact: &'a Artifact,
}

pub struct CompiledCrate {
    pub artifact: Artifact,
    /// Every file that rustc read, other than the generated ones.
    pub files_read: Vec<PathBuf>,
    pub reads_environment: bool,
}

impl Driver {
    pub fn compile_crate(
        &mut self,
        job: &CrateJob,
        dependencies: &[Dependency<'_>],
        snapshot: &Snapshot,
        deadline: &mut Deadline<'_>,
    ) -> Result<CompiledCrate, Failure> {
        self.with_sound_tools(|this| this.compile_crate_once(job, dependencies, snapshot, deadline))
    }

    fn compile_crate_once(
        &mut self,
        job: &CrateJob,
        dependencies: &[Dependency<'_>],
        snapshot: &Snapshot,
        deadline: &mut Deadline<'_>,
    ) -> Result<CompiledCrate, Failure> {
        let folder = self.tools.spawner.folder().to_owned();
        write_inputs(&folder, job, dependencies).map_err(Obstacle::disk(&folder))?;
        // No two sources ever share a `TypeId` or a symbol, whatever has changed between them.
        let identity = job.identity.unwrap_or_else(Key::fresh);
        let mut command = self.crate_command(job, dependencies, snapshot);
        command.arg(format!("-Cmetadata={identity}"));
        let built = self.compile_and_link(command, job.is_library, deadline);
        for (file, _) in &job.generated {
            let _ = fs::remove_file(folder.join(file));
        }
        let artifact = built?;
        let inputs =
            fs::read(folder.join(OUTPUT).join("inputs")).map_err(Obstacle::disk(&folder))?;
        // The job's own variables are part of the build's key.
        let is_of_job = |variable: &str| job.environment.iter().any(|(name, _)| *name == variable);
        Ok(with_inputs(artifact, &String::from_utf8_lossy(&inputs), is_of_job))
    }

    fn compile_and_link(
        &mut self,
        mut command: Command,
        is_library: bool,
        deadline: &mut Deadline<'_>,
    ) -> Result<Artifact, Failure> {
        let folder = self.tools.spawner.folder().to_owned();
        let object = folder.join("crate.o");
        command.args(["--emit=obj=crate.o", &format!("--out-dir={OUTPUT}")]);
        match is_library {
            true => {
                command.args(["--crate-type=rlib", &format!("--emit=metadata={OUTPUT}/metadata")])
            }
            false => command.arg("--crate-type=cdylib"),
        };
        let command = through_file(&command, &folder.join(OUTPUT).join("arguments"))?;
        let rustc = self.tools.start(command, Urgency::Awaited)?;
        let compiled = command::await_code(&rustc, deadline);
        self.tools.retire(rustc);
        let built = compiled.and_then(|warnings| {
            let [library, object] = self.awaited.link(&mut self.tools, &object, deadline)?;
            let metadata = is_library.then(|| fs::read(folder.join(OUTPUT).join("metadata")));
            let metadata =
                metadata.transpose().map_err(Obstacle::disk(&folder))?.unwrap_or_default();
            let is_stateless = objects::has_mutable_statics(&object) == Some(false);
            Ok(Artifact { library, metadata, warnings, is_stateless, ..Artifact::default() })
        });
        let _ = fs::remove_file(object);
        built
    }

    fn crate_command(
        &self,
        job: &CrateJob,
        dependencies: &[Dependency<'_>],
        snapshot: &Snapshot,
    ) -> Command {
        let (record, mut command) = (self.tools.rustc.record, self.tools.rustc.bare_command());
        let is_its_own = |option: &String| {
            option.starts_with("--cfg=feature=")
                || job.edition.is_some() && option.starts_with("--edition")
        };
        command.args(inherited_options(record).iter().filter(|option| !is_its_own(option)));
        command.args(job.edition.iter().map(|edition| format!("--edition={edition}")));
        command.args(job.features.iter().map(|feature| format!("--cfg=feature={feature:?}")));
        // These options match the game's, so that the code behaves the same and runs as fast as it
        // will once it is compiled into the game.
        for option in ["opt-level", "overflow-checks"].into_iter().skip(job.is_quick.into()) {
            command.args(record.codegen(option).map(|value| format!("-C{option}={value}")));
        }
        command.args(COMMON_OPTIONS).arg(&job.root).arg(format!("--crate-name={}", job.name));
        command.arg(format!("--emit=dep-info={OUTPUT}/inputs"));
        command.args(
            snapshot.arguments(job.externs.iter().map(|(name, stamped)| (&**name, *stamped))),
        );
        command.arg(format!("-Ldependency={OUTPUT}"));
        for (at, dependency) in dependencies.iter().enumerate() {
            command.args(
                dependency.known_as.map(|name| format!("--extern={name}={}", dependency.file(at))),
            );
        }
        // `cargo run` gives the game the variables of the game's own package, which this crate must
        // not inherit.
        for (name, _) in env::vars_os() {
            if PACKAGE_VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        command.envs(job.environment.iter().cloned()).env(HOT, "1");
        command
    }
}

impl Dependency<'_> {
    fn file(&self, at: usize) -> String {
        format!("{OUTPUT}/lib{}-{at}.rmeta", self.name)
    }
}

fn write_inputs(
    folder: &Path,
    job: &CrateJob,
    dependencies: &[Dependency<'_>],
) -> std::io::Result<()> {
    let _ = fs::remove_dir_all(folder.join(OUTPUT));
    fs::create_dir(folder.join(OUTPUT))?;
    for (at, dependency) in dependencies.iter().enumerate() {
        fs::write(folder.join(dependency.file(at)), &dependency.artifact.metadata)?;
    }
    job.generated.iter().try_for_each(|(file, text)| {
        let file = folder.join(file);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, text)
    })
}

/// Adds the inputs that rustc's dep-info lists. It has a line `FILE:` for each file, and a line
/// `# env-dep:NAME=…` for each variable.
pub(super) fn with_inputs(
    artifact: Artifact,
    dep_info: &str,
    is_known: impl Fn(&str) -> bool,
) -> CompiledCrate {
    let files = files_in_dep_info(dep_info);
    let mut variables = dep_info.lines().filter_map(|row| row.strip_prefix("# env-dep:"));
    CompiledCrate {
        artifact,
        files_read: files.filter(|file| file.is_absolute()).collect(),
        reads_environment: variables.any(|row| !is_known(row.split('=').next().unwrap_or(row))),
    }
}

/// Returns the files in the order in which rustc has read them.
pub fn files_in_dep_info(dep_info: &str) -> impl Iterator<Item = PathBuf> {
    let rows = dep_info.lines().filter(|row| !row.starts_with('#'));
    rows.filter_map(|row| row.strip_suffix(':')).map(|file| file.replace("\\ ", " ").into())
}
