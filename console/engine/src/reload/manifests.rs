//! What cargo says of the plugins' packages. It is asked again only when a manifest has changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, MetadataCommand, Package};

use crate::key::Key;
use crate::recipe::Recipe;

/// By the name of the plugin's folder. The error is cargo's.
pub type Packages = BTreeMap<String, Result<Package, String>>;

pub struct Manifests {
    recipe: &'static Recipe,
    packages: Packages,
    /// Every package of the game's and the plugins' workspaces, by name, with that of its library.
    pub library_names: BTreeMap<String, String>,
    workspaces: Vec<PathBuf>,
    key: Option<Key>,
}

impl Manifests {
    pub fn new(recipe: &'static Recipe) -> Self {
        Self {
            recipe,
            packages: Packages::new(),
            library_names: BTreeMap::new(),
            workspaces: Vec::new(),
            key: None,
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
            // An error may have its cause in any file, so it is not kept.
            let is_good = self.packages.values().all(Result::is_ok);
            self.key = is_good.then(|| of_plugins.with(fingerprint(&self.workspaces).to_bytes()));
        }
        self.packages.clone()
    }

    pub fn ask_cargo(&self, manifest: &Path) -> Result<Metadata, String> {
        let mut command = MetadataCommand::new();
        let cargo = self.recipe.cargo.filter(|cargo| Path::new(cargo).exists());
        command.cargo_path(cargo.unwrap_or("cargo")).manifest_path(manifest).no_deps();
        command.other_options(["--offline".into(), "--color=never".into()]).exec().map_err(
            |error| match error {
                cargo_metadata::Error::CargoMetadata { stderr } => {
                    stderr.trim().trim_start_matches("error: ").to_owned()
                }
                other => other.to_string(),
            },
        )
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
                    self.workspaces.push(metadata.workspace_root.join("Cargo.toml").into());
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
        let game = self.recipe.manifest();
        if !known.is_empty() && known.iter().all(|package| package.manifest_path != game) {
            known.extend(self.ask_cargo(&game).into_iter().flat_map(|metadata| metadata.packages));
        }
        let names = known.iter().filter_map(|package| {
            Some((package.name.to_string(), library_of(package)?.name.clone()))
        });
        self.library_names = names.collect();
    }
}

pub fn library_of(package: &Package) -> Option<&cargo_metadata::Target> {
    package.targets.iter().find(|target| {
        target.is_lib() || target.is_rlib() || target.is_dylib() || target.is_cdylib()
    })
}

fn fingerprint<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Key {
    files.into_iter().fold(Key::default(), |key, file| {
        key.with(file.as_os_str().as_encoded_bytes()).with(fs::read(file).unwrap_or_default())
    })
}
