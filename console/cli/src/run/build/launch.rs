//! Learns how `cargo run` would start the game. cargo is given this program as its runner, which
//! only writes down what it was started with.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::cargo_config::Config;

pub const RUNNER_WORD: &str = "launch";

/// The environment variable that names the file to write.
pub const REPORT_VARIABLE: &str = "SIDELINE_LAUNCH";

#[derive(Serialize, Deserialize)]
pub struct LaunchPlan {
    program: OsString,
    pub arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    folder: OsString,
}

/// Returns the setting that makes this program cargo's runner for the target.
pub fn as_runner(config: &Config, target: &str) -> anyhow::Result<String> {
    let own = env::current_exe()?;
    let setting = |value: Value| Ok(format!("target.'{target}'.runner={value}"));
    // cargo refuses to replace a string with a list, and splits a string at its spaces.
    let Some((Value::String(_), file)) = config.find(&["target", target, "runner"]) else {
        return setting(vec![own.display().to_string(), RUNNER_WORD.into()].into());
    };
    let (name, path) =
        (own.file_name().unwrap_or_default(), env::var_os("PATH").unwrap_or_default());
    let installed = env::split_paths(&path).map(|folder| folder.join(name)).find(|it| it.is_file());
    let program = if installed.as_ref() == Some(&own) {
        name.display().to_string()
    } else {
        own.display().to_string()
    };
    ensure!(
        !program.contains(char::is_whitespace),
        "cargo cannot start {program}, whose path has a space; put its folder on the PATH, or write the \
         `runner` in {} as a list",
        file.display()
    );
    setting(format!("{program} {RUNNER_WORD}").into())
}

impl LaunchPlan {
    pub fn report(command: &[OsString]) -> anyhow::Result<()> {
        let (program, arguments) = command.split_first().context("cargo has named no program")?;
        let (environment, folder) = (env::vars_os().collect(), env::current_dir()?.into());
        let plan =
            Self { program: program.clone(), arguments: arguments.into(), environment, folder };
        let file = env::var_os(REPORT_VARIABLE).context("only `sideline run` uses this")?;
        Ok(fs::write(file, serde_json::to_vec(&plan)?)?)
    }

    /// `added` are the variables that cargo was given only for the build.
    pub fn read(file: &Path, added: &[&str]) -> anyhow::Result<Self> {
        let mut plan: Self =
            serde_json::from_slice(&fs::read(file).context("cargo has started no game")?)?;
        for name in added.iter().chain([&REPORT_VARIABLE]) {
            plan.environment.retain(|(other, _)| other != name);
            plan.environment.extend(env::var_os(name).map(|value| (name.into(), value)));
        }
        Ok(plan)
    }

    pub fn executable(&self) -> PathBuf {
        Path::new(&self.folder).join(&self.program)
    }

    /// `runner` is what the project has cargo start the game with. It may be empty.
    pub fn command(&self, runner: &[String]) -> Command {
        let mut words = runner.iter().map(OsStr::new).chain([&*self.program]);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).args(&self.arguments).current_dir(&self.folder);
        command.env_clear().envs(self.environment.iter().cloned());
        command
    }
}
