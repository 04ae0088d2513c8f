//! Has cargo build the game through the mirror, and say how it would start it.

mod agent;
mod edit;
mod launch;
mod rows;
mod toolchain;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs, io};

use anyhow::{Context, anyhow};
use cargo_metadata::{CrateType, Metadata, Package};
use sideline_common::system::scratch::Scratch;
use sideline_common::system::{Transport, sockets_folder};
use sideline_link::Format;
use sideline_mirror::{
    BuiltGame, EDIT_VARIABLE, PROBES_VARIABLE, Probe, SETTINGS_VARIABLE, Settings,
};

pub use self::edit::{PlacedProbe, refusal};
pub use self::launch::LaunchPlan;
use super::arguments::CargoOptions;
use super::system::spawn_tied;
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
    /// The setting that has cargo report how it would start the game, and the project's own runner.
    launcher: String,
    pub runner: Vec<String>,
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
    pub fn new(options: CargoOptions, rows: &[String], is_portable: bool) -> anyhow::Result<Self> {
        let toolchain = std::thread::spawn(toolchain::Toolchain::find);
        let metadata = project::read_with(options.manifest_path.as_deref(), options.general())?;
        let config = Config::read(metadata.workspace_root.as_ref(), &options.config)?;
        let target_folder =
            options.target_dir.clone().unwrap_or(metadata.target_directory.clone().into());
        let folder = std::path::absolute(target_folder)?.join("sideline");
        let workspace = PathBuf::from(metadata.workspace_root.clone());
        let rows = rows.iter().map(|row| rows::parse(row, &workspace, "--at"));
        let rows = rows.collect::<anyhow::Result<_>>()?;
        let target = options.target.clone().or_else(|| config.target());
        let toolchain = toolchain.join().expect("it does not panic")?;
        let mut settings = toolchain.settings(target, folder, rows)?;
        settings.is_portable |= is_portable;
        agent::prepare(&mut settings, &options)?;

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
        if settings.format() == Format::Pe {
            overrides.extend(unlike_cargo_run(&metadata, &config, profile));
        }
        let (launcher, runner) =
            (launch::as_runner(&config, settings.triple())?, config.runner(settings.triple()));
        // This is only a warning, since Linux can be set up to start such a program by itself.
        if runner.is_empty() && Format::of(settings.host()) != Some(settings.format()) {
            let target = settings.triple();
            eprintln!(
                "warning: cargo's configuration has no `runner` in `[target.{target}]`, so this system \
                 may not be able to start the game"
            );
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
            launcher,
            runner,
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

    /// Returns how the game can reach this process.
    pub fn transport(&self) -> Transport {
        let is_foreign = (self.settings.format() == Format::Pe) != cfg!(windows);
        if is_foreign { Transport::Loopback } else { Transport::Native }
    }

    /// Adds the cure to the error of a game that has not started.
    pub fn explain_start(&self, command: &Command, error: io::Error) -> io::Error {
        let (program, target) = (command.get_program().display(), self.settings.triple());
        let cure = match self.runner.is_empty() && target == self.settings.host() {
            true => String::new(),
            false => {
                format!("; check the `runner` of `[target.{target}]` in cargo's configuration")
            }
        };
        io::Error::other(format!("cannot start {program} ({error}){cure}"))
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
        let mut options = self.options.clone();
        options.message_format = probes.map(|_| "json".into()).or(options.message_format);
        let mut cargo = self.cargo("run", &options)?;
        // What cargo itself prints must not get into the protocol.
        cargo.stdin(Stdio::null()).stdout(io::stderr());
        if let Some(probes) = probes {
            cargo.env(EDIT_VARIABLE, "1").env(PROBES_VARIABLE, serde_json::to_string(probes)?);
            cargo.stdout(Stdio::piped());
        }
        cargo.arg(format!("--config={}", self.launcher));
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
        Ok(cargo)
    }

    fn run_until_settled(
        &self,
        cargo: &mut Command,
        progress: Progress,
    ) -> Result<(), BuildFailure> {
        cargo.stderr(if progress == Progress::Kept { Stdio::piped() } else { Stdio::inherit() });
        for _ in 0..MOST_RUNS {
            let (child, _tie) =
                spawn_tied(cargo).context("cannot run cargo; install Rust with rustup")?;
            let ended = child.wait_with_output()?;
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

/// With MSVC, a binary's files have one name for all its builds, and cargo would take what `cargo run`
/// has built for up to date. A setting that only spells out MSVC's default tells the two apart.
fn unlike_cargo_run(metadata: &Metadata, config: &Config, profile: &str) -> Vec<String> {
    let tables =
        config.lineage(profile).into_iter().flat_map(|it| config.all(&["profile", it, "package"]));
    let known =
        Vec::from_iter(tables.filter_map(|(value, _)| value.as_table()).flat_map(|it| it.keys()));
    let setting = |package: &Package| {
        // cargo refuses two spellings of one package, so the project's own is used if it has one.
        let own = known.iter().find(|it| it.split(['@', ':']).next() == Some(&package.name));
        let name = own
            .map_or_else(|| format!("{}@{}", package.name, package.version), |it| it.to_string());
        format!("profile.{profile}.package.'{name}'.split-debuginfo='packed'")
    };
    metadata.packages.iter().map(setting).collect()
}

fn quoted(path: PathBuf) -> String {
    toml::Value::from(path.display().to_string()).to_string()
}
