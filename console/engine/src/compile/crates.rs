//! Compiles a script or a plugin: a crate of its own, with the options that cargo would give it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use super::rustc::{self, COMMON_OPTIONS, HOT};
use super::{Compiler, Failure, Patience, Pinned, Urgency, inherited_options, linker};
use crate::cache::Artifact;
use crate::key::Key;
use crate::obstacle::Obstacle;
use crate::recipe::StampedCrate;

/// Within the compiler's folder. It is emptied for each crate.
const OUTPUT: &str = "crate";

#[derive(Clone, Debug, Default)]
pub struct CrateJob {
    pub name: String,
    /// Absolute, or one of `generated`.
    pub root: PathBuf,
    /// Files to write, by relative path.
    pub generated: Vec<(String, String)>,
    /// `None` for the game's.
    pub edition: Option<&'static str>,
    pub features: Vec<String>,
    /// Other crates are to be compiled against it.
    pub is_library: bool,
    /// The game's crates, each by the name that this one knows it by.
    pub externs: Vec<(String, &'static StampedCrate)>,
    pub environment: Vec<(&'static str, String)>,
}

/// A loaded crate that the one being compiled depends on.
pub struct Dependency<'a> {
    /// `None` if it does so only through another.
    pub known_as: Option<&'a str>,
    pub name: &'a str,
    pub metadata: &'a [u8],
}

pub struct CompiledCrate {
    pub artifact: Artifact,
    /// Every file that rustc read, other than the generated ones.
    pub files_read: Vec<PathBuf>,
    pub reads_environment: bool,
}

impl Compiler {
    pub fn compile_crate(
        &mut self,
        job: &CrateJob,
        dependencies: &[Dependency<'_>],
        pinned: &Pinned,
        patience: &mut Patience<'_>,
    ) -> Result<CompiledCrate, Failure> {
        self.with_sound_tools(|this| this.compile_crate_once(job, dependencies, pinned, patience))
    }

    fn compile_crate_once(
        &mut self,
        job: &CrateJob,
        dependencies: &[Dependency<'_>],
        pinned: &Pinned,
        patience: &mut Patience<'_>,
    ) -> Result<CompiledCrate, Failure> {
        let folder = self.tools.spawner.folder().to_owned();
        write_inputs(&folder, job, dependencies).map_err(Obstacle::disk(&folder))?;
        let (object, library) = (folder.join("crate.o"), folder.join("crate.so"));
        let rustc =
            self.tools.start(self.crate_command(job, dependencies, pinned), Urgency::Awaited)?;
        let compiled = rustc::await_object(&rustc, patience);
        self.tools.retire(rustc);
        let built = compiled.and_then(|warnings| {
            let mut linker = self.awaited.take_linker(&mut self.tools)?;
            let linked = linker::link(&mut linker, &object, &library, patience);
            self.tools.retire(linker);
            let read = |name: &str| {
                fs::read(folder.join(OUTPUT).join(name)).map_err(Obstacle::disk(&folder))
            };
            let metadata = if job.is_library { read("metadata")? } else { Vec::new() };
            let artifact = Artifact { source: String::new(), library: linked?, metadata, warnings };
            Ok(with_inputs(artifact, &String::from_utf8_lossy(&read("inputs")?)))
        });
        for (file, _) in &job.generated {
            let _ = fs::remove_file(folder.join(file));
        }
        let _ = (fs::remove_file(object), fs::remove_file(library));
        built
    }

    fn crate_command(
        &self,
        job: &CrateJob,
        dependencies: &[Dependency<'_>],
        pinned: &Pinned,
    ) -> Command {
        let (recipe, mut command) = (self.tools.rustc.recipe, self.tools.rustc.bare_command());
        let is_its_own = |option: &String| {
            option.starts_with("--cfg=feature=")
                || job.edition.is_some() && option.starts_with("--edition")
        };
        command.args(inherited_options(recipe).iter().filter(|option| !is_its_own(option)));
        command.args(job.edition.map(|edition| format!("--edition={edition}")));
        command.args(job.features.iter().map(|feature| format!("--cfg=feature={feature:?}")));
        // As the game has them, so that it plays the same, and as fast, once it is compiled in.
        for option in ["opt-level", "overflow-checks"] {
            command.args(recipe.codegen(option).map(|value| format!("-C{option}={value}")));
        }
        // No two builds ever share a `TypeId` or a symbol, whatever has changed between them.
        let identity =
            Key::default().with(format!("{:?} {}", SystemTime::now(), std::process::id())).unique();
        command.arg(format!("-Cmetadata={identity}")).args(COMMON_OPTIONS);
        command.arg(&job.root).arg(format!("--crate-name={}", job.name));
        command
            .arg(format!("--emit=obj=crate.o,dep-info={OUTPUT}/inputs"))
            .arg(format!("--out-dir={OUTPUT}"));
        match job.is_library {
            true => {
                command.args(["--crate-type=rlib", &format!("--emit=metadata={OUTPUT}/metadata")])
            }
            false => command.arg("--crate-type=cdylib"),
        };
        command
            .args(pinned.arguments(job.externs.iter().map(|(name, stamped)| (&**name, *stamped))));
        command.arg(format!("-Ldependency={OUTPUT}"));
        for (at, dependency) in dependencies.iter().enumerate() {
            command.args(
                dependency.known_as.map(|name| format!("--extern={name}={}", dependency.file(at))),
            );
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
        fs::write(folder.join(dependency.file(at)), dependency.metadata)?;
    }
    job.generated.iter().try_for_each(|(file, text)| {
        let file = folder.join(file);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, text)
    })
}

/// rustc's dep-info has a row `FILE:` for each file, and `# env-dep:NAME=…` for each variable.
fn with_inputs(artifact: Artifact, dep_info: &str) -> CompiledCrate {
    let files = dep_info
        .lines()
        .filter(|row| !row.starts_with('#'))
        .filter_map(|row| row.strip_suffix(':'));
    let files = files.map(|file| PathBuf::from(file.replace("\\ ", " ")));
    let mut variables = dep_info.lines().filter_map(|row| row.strip_prefix("# env-dep:"));
    CompiledCrate {
        artifact,
        files_read: files.filter(|file| file.is_absolute()).collect(),
        reads_environment: variables.any(|variable| !variable.starts_with("CARGO_")),
    }
}
