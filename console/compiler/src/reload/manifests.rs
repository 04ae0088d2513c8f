//! Asks cargo about the packages of the plugins and scripts. It asks again only when a manifest has
//! changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sideline_common::messages::build_record::BuildRecord;

use super::package::{Metadata, Package};
use crate::system::key::Key;

/// Each plugin's package, or cargo's error, by the name of the plugin's folder.
pub type Packages = BTreeMap<String, Result<Package, String>>;

pub struct Manifests {
    record: &'static BuildRecord,
    packages: Packages,
    /// Maps the name of every package in the game's and the plugins' workspaces to the name of its
    /// library.
    pub library_names: BTreeMap<String, String>,
    workspaces: Vec<PathBuf>,
    key: Option<Key>,
    /// The scripts' package, with its workspace's manifest and the fingerprint of both manifests.
    scripts: Option<(Package, PathBuf, Key)>,
}

impl Manifests {
    pub fn new(record: &'static BuildRecord) -> Self {
        Self {
            record,
            packages: Packages::new(),
            library_names: BTreeMap::new(),
            workspaces: Vec::new(),
            key: None,
            scripts: None,
        }
    }

    pub fn plugins_in(&mut self, folder: &Path) -> Packages {
        let folders = fs::read_dir(folder).into_iter().flatten().flatten();
        let manifests: BTreeMap<String, PathBuf> = folders
            .map(|entry| {
                (entry.file_name().to_string_lossy().into_owned(), entry.path().join("Cargo.toml"))
            })
            .filter(|(name, manifest)| !name.starts_with('.') && manifest.is_file())
            .collect();
        if self.key != Some(self.key_of(&manifests)) {
            let of_plugins = fingerprint(manifests.values());
            self.read(&manifests);
            // An error may have its cause in any file, so a result with errors is not cached.
            let is_good = self.packages.values().all(Result::is_ok);
            self.key = is_good.then(|| of_plugins.with(fingerprint(&self.workspaces).to_bytes()));
        }
        self.packages.clone()
    }

    /// The variables that cargo sets for the scripts in `folder` when they are compiled in.
    pub fn scripts_environment(&mut self, folder: &Path) -> Vec<(&'static str, String)> {
        let manifest = folder.join("Cargo.toml");
        self.scripts.take_if(|(_, workspace, key)| fingerprint([&manifest, workspace]) != *key);
        if self.scripts.is_none()
            && manifest.is_file()
            && let Ok(metadata) = self.ask_cargo(&manifest)
        {
            let workspace = metadata.workspace_root.join("Cargo.toml");
            let key = fingerprint([&manifest, &workspace]);
            let package = metadata.packages.into_iter().find(|it| it.manifest_path == manifest);
            self.scripts = package.map(|package| (package, workspace, key));
        }
        match &self.scripts {
            Some((package, ..)) => package.environment(),
            None => vec![("CARGO_MANIFEST_DIR", folder.display().to_string())],
        }
    }

    pub fn ask_cargo(&self, manifest: &Path) -> Result<Metadata, String> {
        let cargo = self.record.cargo.filter(|cargo| Path::new(cargo).exists());
        let mut command = Command::new(cargo.unwrap_or("cargo"));
        command.args(["metadata", "--format-version=1", "--no-deps", "--offline", "--color=never"]);
        let ended = command.arg("--manifest-path").arg(manifest).output();
        let ended = ended.map_err(|error| format!("cargo cannot be started ({error})"))?;
        if !ended.status.success() {
            let said = String::from_utf8_lossy(&ended.stderr);
            return Err(said.trim().trim_start_matches("error: ").to_owned());
        }
        // A wrapper around cargo may print lines of its own.
        let printed = String::from_utf8_lossy(&ended.stdout);
        serde_json::from_str(printed.lines().find(|row| row.starts_with('{')).unwrap_or_default())
            .map_err(|error| format!("the output of `cargo metadata` cannot be read ({error})"))
    }

    fn key_of(&self, manifests: &BTreeMap<String, PathBuf>) -> Key {
        fingerprint(manifests.values()).with(fingerprint(&self.workspaces).to_bytes())
    }

    fn read(&mut self, manifests: &BTreeMap<String, PathBuf>) {
        (self.packages, self.workspaces, self.library_names) = Default::default();
        let mut known: Vec<Package> = Vec::new();
        for (name, manifest) in manifests {
            let is_it = |package: &Package| package.manifest_path == *manifest;
            let asked = match known.iter().any(is_it) {
                true => Ok(()),
                false => self.ask_cargo(manifest).map(|metadata| {
                    self.workspaces.push(metadata.workspace_root.join("Cargo.toml"));
                    known.extend(metadata.packages);
                }),
            };
            let found = || {
                known
                    .iter()
                    .find(|package| is_it(package))
                    .cloned()
                    .ok_or("it has no `[package]`".into())
            };
            self.packages.insert(name.clone(), asked.and_then(|()| found()));
        }
        // A plugin outside the game's workspace depends on the game's packages all the same.
        let game = self.record.manifest();
        if !known.is_empty() && known.iter().all(|package| package.manifest_path != game) {
            known.extend(self.ask_cargo(&game).into_iter().flat_map(|metadata| metadata.packages));
        }
        let names = known
            .iter()
            .filter_map(|package| Some((package.name.clone(), package.library()?.name.clone())));
        self.library_names = names.collect();
    }
}

fn fingerprint<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Key {
    files.into_iter().fold(Key::default(), |key, file| {
        key.with(file.as_os_str().as_encoded_bytes()).with(fs::read(file).unwrap_or_default())
    })
}
