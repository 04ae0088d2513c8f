//! Learns how `cargo run` would start the game. cargo is given this program as its runner, which
//! only writes down what it was started with.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Context;
use serde::{Deserialize, Serialize};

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

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder);
        command.env_clear().envs(self.environment.iter().cloned());
        command
    }
}
