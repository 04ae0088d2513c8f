//! The profile and the flags, wherever cargo takes them from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, ensure};
use toml::{Table, Value};

use super::Finding;

/// Profiles that inherit in a circle are cargo's to report.
const LONGEST_LINEAGE: usize = 16;

/// Each file with its content. The first that has a setting decides it.
struct Files(Vec<(PathBuf, Table)>);

pub fn examine(workspace: &Path, profile: &str, is_portable: bool) -> anyhow::Result<Vec<Finding>> {
    let files = Files::read(workspace)?;
    let exists = files.parent_of(profile).is_some() || matches!(profile, "dev" | "release");
    ensure!(exists, "the project has no profile `{profile}`; name one with `--profile`");
    let mut findings = Vec::new();
    let of_its_own = "To keep that for shipping, run the game in another profile.";
    if let Some((value, place)) =
        files.setting(profile, &["panic"]).filter(|(value, _)| value != "unwind")
    {
        let what =
            format!("`panic` is `{value}` in {place}, so a panic in a line would end the game");
        findings
            .push(Finding::problem(what, format!("Set `panic = \"unwind\"` there. {of_its_own}")));
    }
    if let Some((_, place)) =
        files.setting(profile, &["lto"]).filter(|(value, _)| !matches!(&**value, "false" | "off"))
    {
        let what =
            format!("LTO is on in {place}, and removes the functions that a line would call");
        findings.push(Finding::problem(what, format!("Set `lto = false` there. {of_its_own}")));
    }
    if let Some((flags, place)) = files.flags() {
        let mut harmful = vec!["panic=abort", "linker-plugin-lto"];
        harmful.extend(cfg!(target_os = "linux").then_some("+crt-static"));
        for flag in harmful.into_iter().filter(|flag| flags.contains(flag)) {
            let what = format!("{place} has `{flag}`, with which no line can be loaded");
            findings.push(Finding::problem(what, "Leave it out while you use the console."));
        }
    }
    if findings.is_empty() {
        findings.push(Finding::Fine(format!("the profile `{profile}` unwinds, and has no LTO")));
    }
    let level = files
        .setting(profile, &["package", "*", "opt-level"])
        .or(files.setting(profile, &["opt-level"]));
    let is_optimised = level.map_or(files.lineage(profile).contains(&"release"), |(level, _)| {
        !matches!(&*level, "0" | "1")
    });
    if is_portable && !is_optimised {
        findings.push(Finding::Note(format!(
            "Windows allows a library 65,535 symbols; if the link fails for that, set \
             `opt-level = 2` under `[profile.{profile}.package.\"*\"]`"
        )));
    }
    Ok(findings)
}

impl Files {
    fn read(workspace: &Path) -> anyhow::Result<Self> {
        let here = env::current_dir()?;
        let home = env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or(env::home_dir().map(|home| home.join(".cargo")));
        let folders = here.ancestors().map(|folder| folder.join(".cargo")).chain(home);
        let configs =
            folders.flat_map(|folder| [folder.join("config"), folder.join("config.toml")]);
        let mut files: Vec<(PathBuf, Table)> = Vec::new();
        for file in configs.chain([workspace.join("Cargo.toml")]).filter(|file| file.is_file()) {
            let table = fs::read_to_string(&file)?
                .parse()
                .with_context(|| format!("cannot read {}", file.display()))?;
            if files.iter().all(|(known, _)| *known != file) {
                files.push((file, table));
            }
        }
        Ok(Self(files))
    }

    fn find(&self, keys: &[&str]) -> Option<(&Value, &Path)> {
        self.0.iter().find_map(|(file, table)| {
            let (first, rest) = keys.split_first()?;
            Some((rest.iter().try_fold(table.get(*first)?, |value, key| value.get(key))?, &**file))
        })
    }

    fn parent_of(&self, profile: &str) -> Option<&str> {
        match profile {
            "test" => Some("dev"),
            "bench" => Some("release"),
            _ => self.find(&["profile", profile, "inherits"])?.0.as_str(),
        }
    }

    fn lineage<'a>(&'a self, profile: &'a str) -> Vec<&'a str> {
        std::iter::successors(Some(profile), |child| self.parent_of(child))
            .take(LONGEST_LINEAGE)
            .collect()
    }

    /// Its value, and where it is set.
    fn setting(&self, profile: &str, keys: &[&str]) -> Option<(String, String)> {
        self.lineage(profile).into_iter().find_map(|profile| {
            let keys = [&["profile", profile], keys].concat();
            let variable = format!("CARGO_{}", keys.join("_").to_uppercase().replace('-', "_"));
            env::var(&variable).ok().map(|value| (value, variable)).or_else(|| {
                let (value, file) = self.find(&keys)?;
                let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                Some((value, format!("`[profile.{profile}]` of {}", file.display())))
            })
        })
    }

    /// Those for a single target are left to the console itself.
    fn flags(&self) -> Option<(String, String)> {
        let variables =
            ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "CARGO_BUILD_RUSTFLAGS"].into_iter();
        let set = variables.filter_map(|name| Some((env::var(name).ok()?, name.to_owned())));
        let configured = self.find(&["build", "rustflags"]);
        set.chain(configured.map(|(flags, file)| (flags.to_string(), file.display().to_string())))
            .next()
    }
}
