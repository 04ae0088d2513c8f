//! Reads cargo's configuration files and the workspace's manifest, in cargo's order of precedence.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf, is_separator};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, ensure};
use cargo_platform::{Cfg, Platform};
use toml::{Table, Value};

/// Stops the search if profiles inherit in a cycle. Reporting that is left to cargo.
const LONGEST_LINEAGE: usize = 16;

/// Stands for the name of a file, for a setting on the command line.
const OPTION: &str = "--config";

/// Each file with its parsed content. The first file that has a setting takes precedence.
pub struct Config(Vec<(PathBuf, Table)>);

impl Config {
    /// `overrides` are the values of cargo's option `--config`.
    pub fn read(workspace: &Path, overrides: &[String]) -> anyhow::Result<Self> {
        let here = env::current_dir()?;
        let home = env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or(env::home_dir().map(|home| home.join(".cargo")));
        let mut config = Self(Vec::new());
        for setting in overrides.iter().rev() {
            match Path::new(setting).is_file() {
                true => config.add(&here.join(setting))?,
                // cargo has already reported a setting that cannot be read.
                false => config
                    .0
                    .extend(setting.parse().map(|it| (here.join(".cargo").join(OPTION), it))),
            }
        }
        for folder in here.ancestors().map(|folder| folder.join(".cargo")).chain(home) {
            // If a folder has both, cargo reads only the one without an extension.
            let files = ["config", "config.toml"].map(|name| folder.join(name));
            if let Some(file) = files.iter().find(|file| file.is_file()) {
                config.add(file)?;
            }
        }
        // Of the settings that are read here, a manifest can contain only the profiles.
        let manifest = workspace.join("Cargo.toml");
        let mut table = parse(&manifest)?;
        table.retain(|key, _| key == "profile");
        config.0.push((manifest, table));
        Ok(config)
    }

    /// Adds a file and its includes. The file takes precedence over its includes, and a later
    /// include over an earlier one.
    fn add(&mut self, file: &Path) -> anyhow::Result<()> {
        let is_same = |known: &Path| known.canonicalize().ok() == file.canonicalize().ok();
        if self.0.iter().any(|(known, _)| is_same(known)) {
            return Ok(());
        }
        let table = parse(file)?;
        let includes = table.get("include").and_then(Value::as_array).cloned().unwrap_or_default();
        self.0.push((file.into(), table));
        let paths = includes.iter().filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
        let files = paths.map(|path| file.with_file_name("").join(path));
        // A missing include can be skipped: cargo has already reported it, unless it is optional.
        files.rev().filter(|file| file.is_file()).try_for_each(|file| self.add(&file))
    }

    /// Returns each file's value for the key, starting with the one that takes precedence.
    pub fn all<'a>(&'a self, keys: &[&str]) -> Vec<(&'a Value, &'a Path)> {
        let found = self.0.iter().filter_map(|(file, table)| {
            let (first, rest) = keys.split_first()?;
            Some((rest.iter().try_fold(table.get(*first)?, |value, key| value.get(key))?, &**file))
        });
        found.collect()
    }

    pub fn find(&self, keys: &[&str]) -> Option<(&Value, &Path)> {
        self.all(keys).into_iter().next()
    }

    /// Returns the target that cargo builds for if none is given.
    pub fn target(&self) -> Option<String> {
        let configured = || Some(self.find(&["build", "target"])?.0.as_str()?.to_owned());
        variable(&["build", "target"]).map(|(target, _)| target).or_else(configured)
    }

    /// Returns the names of the tables in `[target]` that apply to a target: its own, and each `cfg(…)`
    /// that matches.
    pub fn tables_for<'a>(&'a self, target: &'a str) -> Vec<&'a str> {
        let tables = self.all(&["target"]).into_iter().filter_map(|(value, _)| value.as_table());
        let keys: BTreeSet<&str> =
            tables.flat_map(|table| table.keys()).map(|key| &**key).collect();
        let facts = LazyCell::new(|| {
            let printed = ask_rustc(&["--print", "cfg", "--target", target]).unwrap_or_default();
            Vec::from_iter(printed.lines().flat_map(str::parse::<Cfg>))
        });
        let holds =
            |key: &&str| matches!(key.parse(), Ok(Platform::Cfg(cfg)) if cfg.matches(&facts));
        [target].into_iter().chain(keys.into_iter().filter(holds)).collect()
    }

    /// Returns the program and the arguments with which cargo starts an executable of this target. The
    /// list is empty if cargo starts it directly.
    pub fn runner(&self, target: &str) -> Vec<String> {
        let split = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
        let found =
            self.tables_for(target).into_iter().find_map(|it| self.find(&["target", it, "runner"]));
        let is_option =
            self.find(&["target", target, "runner"]).is_some_and(|it| it.1.ends_with(OPTION));
        let (mut words, base) = match (variable(&["target", target, "runner"]), found) {
            (Some((text, _)), _) if !is_option => (split(&text), env::current_dir().ok()),
            (_, Some((value, file))) => {
                let listed = value.as_array().into_iter().flatten().filter_map(Value::as_str);
                let words =
                    value.as_str().map_or_else(|| listed.map(String::from).collect(), split);
                (words, file.ancestors().nth(2).map(PathBuf::from))
            }
            _ => return Vec::new(),
        };
        // A bare name is searched in the `PATH`. Any other path starts beside the folder `.cargo`.
        if let Some((program, base)) =
            words.first_mut().filter(|it| it.contains(is_separator)).zip(base)
        {
            *program = base.join(&program).display().to_string();
        }
        words
    }

    /// Returns the profile, and then those that it inherits from.
    pub fn lineage<'a>(&'a self, profile: &'a str) -> Vec<&'a str> {
        let parent = |child: &&str| {
            let declared = || self.find(&["profile", child, "inherits"])?.0.as_str();
            declared().or(match *child {
                // Newer cargo has a built-in profile `debug`. In older cargo, that is the name of the
                // `dev` profile's folder.
                "debug" | "test" => Some("dev"),
                "bench" => Some("release"),
                _ => None,
            })
        };
        std::iter::successors(Some(profile), parent).take(LONGEST_LINEAGE).collect()
    }

    /// Returns the value of a profile's setting, and where it is set.
    pub fn profile_setting(&self, profile: &str, keys: &[&str]) -> Option<(String, String)> {
        self.lineage(profile).into_iter().find_map(|profile| {
            let keys = [&["profile", profile], keys].concat();
            variable(&keys).or_else(|| {
                let (value, file) = self.find(&keys)?;
                let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                Some((value, format!("`[profile.{profile}]` of {}", file.display())))
            })
        })
    }
}

/// Returns the value and the name of the environment variable that corresponds to a key.
pub fn variable(keys: &[&str]) -> Option<(String, String)> {
    let name = format!("CARGO_{}", keys.join("_").to_uppercase().replace(['-', '.'], "_"));
    Some((env::var(&name).ok()?, name))
}

/// Runs rustc, and returns its standard output. rustup may say meanwhile that it installs a toolchain.
pub fn ask_rustc(arguments: &[&str]) -> anyhow::Result<String> {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let asked = Command::new(rustc).args(arguments).stderr(Stdio::inherit()).output();
    let answer = asked.context("cannot run rustc; install Rust with rustup")?;
    ensure!(answer.status.success(), "rustc does not run; check the project's toolchain");
    Ok(String::from_utf8(answer.stdout)?)
}

fn parse(file: &Path) -> anyhow::Result<Table> {
    let read = || anyhow::Ok(fs::read_to_string(file)?.parse()?);
    read().with_context(|| format!("cannot read {}", file.display()))
}
