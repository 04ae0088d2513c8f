//! Has cargo build the game through the mirror, and say how it would start it.

mod agent;
mod edit;
mod launch;
mod rows;
mod toolchain;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, anyhow};
use cargo_metadata::{CrateType, Metadata};
use sideline_common::system::scratch::Scratch;
use sideline_common::system::sockets_folder;
use sideline_mirror::{
    BuiltGame, EDIT_VARIABLE, PROBES_VARIABLE, Probe, SETTINGS_VARIABLE, Settings,
};

pub use self::edit::{PlacedProbe, refusal};
pub use self::launch::LaunchPlan;
use super::arguments::CargoOptions;
use super::child::end_with_this_thread;
use crate::cargo_config::Config;
use crate::project;

const WRAPPER_VARIABLE: &str = "RUSTC_WORKSPACE_WRAPPER";

/// Each run of cargo after the first leaves out at least one more change, so this is only a guard.
const MOST_RUNS: usize = 8;

#[derive(Clone)]
pub struct Builder {
    options: CargoOptions,
    /// What is given to cargo with `--config`, after the user's own.
    overrides: Vec<String>,
    pub settings: Settings,
    /// The file of each row of `--at`, as it was when the row was last found.
    row_sources: Vec<String>,
    pub aborts_on_panic: bool,
    pub workspace: PathBuf,
    /// The files that decide how the game is built.
    pub manifests: Vec<PathBuf>,
}

/// A game that is ready to start.
pub struct Game {
    pub plan: LaunchPlan,
    pub built: BuiltGame,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    /// cargo writes to this command's standard error.
    Shown,
    /// What cargo writes is returned with a failure.
    Kept,
}

pub enum BuildFailure {
    Cargo(ExitStatus, String),
    Other(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for BuildFailure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

/// Does the work for which cargo has started this program, if cargo has.
pub fn work_for_cargo() -> Option<anyhow::Result<bool>> {
    let (settings, arguments) = (env::var(SETTINGS_VARIABLE).ok()?, env::args_os().skip(1));
    let arguments = Vec::from_iter(arguments);
    Some(match arguments.split_first()? {
        (first, game) if first == launch::RUNNER_WORD => LaunchPlan::report(game).map(|()| true),
        _ => sideline_mirror::run_as_rustc(&settings, arguments),
    })
}

impl Builder {
    /// Reads the project, and builds the agent if this toolchain has none yet.
    pub fn new(options: CargoOptions, rows: &[String]) -> anyhow::Result<Self> {
        let toolchain = std::thread::spawn(toolchain::Toolchain::find);
        let metadata = project::read_with(options.manifest_path.as_deref(), options.general())?;
        let config = Config::read(metadata.workspace_root.as_ref())?;
        let target_folder =
            options.target_dir.clone().unwrap_or(metadata.target_directory.clone().into());
        let folder = std::path::absolute(target_folder)?.join("sideline");
        let workspace = PathBuf::from(metadata.workspace_root.clone());
        let rows = rows.iter().map(|row| rows::parse(row, &workspace, "--at"));
        let rows = rows.collect::<anyhow::Result<_>>()?;
        let target = options.target.clone().or_else(|| config.target());
        let toolchain = toolchain.join().expect("it does not panic")?;
        let settings = agent::prepare(toolchain, &options, target, folder, rows)?;

        let profile = options.profile();
        let setting = |name| config.profile_setting(profile, &[name]).map(|(value, _)| value);
        let aborts_on_panic = setting("panic").is_some_and(|strategy| strategy != "unwind");
        let mut overrides =
            Vec::from_iter(aborts_on_panic.then(|| format!("profile.{profile}.panic='unwind'")));
        if setting("lto").is_some_and(|lto| lto != "false" && lto != "off") {
            overrides.push(format!("profile.{profile}.lto=false"));
        }
        if has_unhashed_files(&metadata) {
            overrides.push(format!("build.build-dir={}", quoted(settings.folder.join("build"))));
        }
        let row_sources = settings.rows.iter().map(rows::source_of).collect();
        let of_packages = metadata.packages.iter().map(|it| it.manifest_path.clone().into());
        let targets = metadata.packages.iter().flat_map(|package| &package.targets);
        let tools = targets.filter(|it| it.is_custom_build() || it.is_proc_macro());
        let of_packages = of_packages.chain(tools.map(|it| it.src_path.clone().into()));
        let manifests = of_packages.chain([workspace.join("Cargo.toml")]).collect();
        Ok(Self {
            options,
            overrides,
            settings,
            row_sources,
            aborts_on_panic,
            workspace,
            manifests,
        })
    }

    pub fn target_folder(&self) -> &Path {
        self.settings.folder.parent().unwrap_or(&self.settings.folder)
    }

    /// Moves each row of `--at` to where edits have taken it.
    pub fn follow_edits(&mut self) {
        for (row, source) in self.settings.rows.iter_mut().zip(&mut self.row_sources) {
            rows::follow(row, source);
        }
    }

    pub fn build(&self, progress: Progress) -> Result<Game, BuildFailure> {
        self.run_cargo(progress, None)
    }

    /// With `probes`, it builds an edit of the running game.
    fn run_cargo(
        &self,
        progress: Progress,
        probes: Option<&[Probe]>,
    ) -> Result<Game, BuildFailure> {
        let scratch = Scratch::create(&sockets_folder()?)?;
        let report = scratch.path().join("launch");
        let target = self.settings.target.as_deref().unwrap_or(self.settings.host());
        let runner = format!("[{}, '{}']", quoted(env::current_exe()?), launch::RUNNER_WORD);
        let mut options = self.options.clone();
        options.message_format = probes.map(|_| "json".into()).or(options.message_format);
        let mut cargo = self.cargo("run", &options)?;
        // What cargo itself prints must not get into the protocol.
        cargo.stdin(Stdio::null()).stdout(std::io::stderr());
        if let Some(probes) = probes {
            cargo.env(EDIT_VARIABLE, "1").env(PROBES_VARIABLE, serde_json::to_string(probes)?);
            cargo.stdout(Stdio::piped());
        }
        cargo.arg(format!("--config=target.'{target}'.runner={runner}"));
        cargo.arg("--").args(&self.options.for_game).env(launch::REPORT_VARIABLE, &report);
        self.run_until_settled(&mut cargo, progress)?;
        let plan = LaunchPlan::read(&report, &[WRAPPER_VARIABLE, SETTINGS_VARIABLE])?;
        let built = BuiltGame::of(&plan.executable(), &self.settings).with_context(|| {
            let cure = "run `sideline run` in the folder of its own workspace";
            format!(
                "{} was not built from this workspace's source; {cure}",
                plan.executable().display()
            )
        })?;
        rows::check(&built, &self.settings.rows)?;
        Ok(Game { plan, built })
    }

    pub fn test(&self) -> anyhow::Result<bool> {
        // Documentation tests are left out, since rustdoc is not started through the wrapper.
        let mut cargo = self.cargo("test", &self.options)?;
        cargo.args(["--tests", "--no-fail-fast", "--"]).args(&self.options.for_game);
        match self.run_until_settled(&mut cargo, Progress::Shown) {
            Err(BuildFailure::Other(error)) => Err(error),
            ended => Ok(ended.is_ok()),
        }
    }

    fn cargo(&self, subcommand: &str, options: &CargoOptions) -> anyhow::Result<Command> {
        let mut cargo = Command::new("cargo");
        cargo.arg(subcommand).args(options.all());
        cargo.args(self.overrides.iter().map(|setting| format!("--config={setting}")));
        cargo.env(WRAPPER_VARIABLE, env::current_exe()?);
        cargo.env(SETTINGS_VARIABLE, serde_json::to_string(&self.settings)?);
        end_with_this_thread(&mut cargo);
        Ok(cargo)
    }

    fn run_until_settled(
        &self,
        cargo: &mut Command,
        progress: Progress,
    ) -> Result<(), BuildFailure> {
        cargo.stderr(if progress == Progress::Kept { Stdio::piped() } else { Stdio::inherit() });
        for _ in 0..MOST_RUNS {
            let ended = cargo
                .spawn()
                .context("cannot run cargo; install Rust with rustup")?
                .wait_with_output()?;
            if fs::remove_file(self.settings.rebuild_request()).is_ok() {
                continue;
            }
            let said = [ended.stdout, ended.stderr].concat();
            let said = anstream::adapter::strip_str(&String::from_utf8_lossy(&said)).to_string();
            return if ended.status.success() {
                Ok(())
            } else {
                Err(BuildFailure::Cargo(ended.status, said))
            };
        }
        Err(anyhow!("the game cannot be opened without changing what it does").into())
    }
}

/// cargo gives the files of a dynamic library one name for all its builds. Taking turns with
/// `cargo run` would then mix them up, unless the build has a folder of its own.
fn has_unhashed_files(metadata: &Metadata) -> bool {
    let targets = metadata.packages.iter().flat_map(|package| &package.targets);
    targets
        .flat_map(|it| &it.crate_types)
        .any(|it| matches!(it, CrateType::DyLib | CrateType::CDyLib))
}

fn quoted(path: PathBuf) -> String {
    toml::Value::from(path.display().to_string()).to_string()
}
