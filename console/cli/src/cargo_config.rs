//! Reads cargo's configuration files and the workspace's manifest, in cargo's order of precedence.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;
use toml::{Table, Value};

/// Stops the search if profiles inherit in a cycle. Reporting that is left to cargo.
const LONGEST_LINEAGE: usize = 16;

/// Each file with its parsed content. The first file that has a setting takes precedence.
pub struct Config(Vec<(PathBuf, Table)>);

impl Config {
    pub fn read(workspace: &Path) -> anyhow::Result<Self> {
        let here = env::current_dir()?;
        let home = env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or(env::home_dir().map(|home| home.join(".cargo")));
        let mut config = Self(Vec::new());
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

fn parse(file: &Path) -> anyhow::Result<Table> {
    let read = || anyhow::Ok(fs::read_to_string(file)?.parse()?);
    read().with_context(|| format!("cannot read {}", file.display()))
}
