//! Describes a package as `cargo metadata` does, and derives from that description what cargo
//! would.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<Package>,
    pub workspace_root: PathBuf,
}

#[derive(Clone, Deserialize)]
pub struct Package {
    pub name: String,
    pub manifest_path: PathBuf,
    pub dependencies: Vec<Dependency>,
    pub features: BTreeMap<String, Vec<String>>,
    targets: Vec<Target>,
    version: String,
    authors: Vec<String>,
    description: Option<String>,
    homepage: Option<String>,
    license: Option<String>,
    license_file: Option<String>,
    readme: Option<String>,
    repository: Option<String>,
    rust_version: Option<String>,
}

#[derive(Clone, Deserialize)]
pub struct Target {
    pub name: String,
    pub src_path: PathBuf,
    pub edition: String,
    kind: Vec<String>,
}

#[derive(Clone, Deserialize)]
pub struct Dependency {
    pub name: String,
    pub rename: Option<String>,
    pub req: String,
    pub source: Option<String>,
    pub path: Option<PathBuf>,
    /// The platform that the dependency is limited to.
    pub target: Option<String>,
    /// `dev`, `build`, or none for a normal one.
    kind: Option<String>,
    optional: bool,
    features: Vec<String>,
}

impl Dependency {
    pub fn is_normal(&self) -> bool {
        self.kind.is_none()
    }

    /// Returns the dependency's key in the manifest.
    fn key(&self) -> &str {
        self.rename.as_ref().unwrap_or(&self.name)
    }
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    pub fn library(&self) -> Option<&Target> {
        self.target_of_kind(&["lib", "rlib", "dylib", "cdylib"])
    }

    pub fn has_build_script(&self) -> bool {
        self.target_of_kind(&["custom-build"]).is_some()
    }

    fn target_of_kind(&self, kinds: &[&str]) -> Option<&Target> {
        self.targets.iter().find(|target| target.kind.iter().any(|kind| kinds.contains(&&**kind)))
    }

    /// The variables that cargo sets when it compiles the package's library.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let release = self.version.split('+').next().unwrap_or_default();
        let (numbers, pre) = release.split_once('-').unwrap_or((release, ""));
        let number = |at| numbers.split('.').nth(at).unwrap_or_default().to_owned();
        let text = |field: &Option<String>| field.clone().unwrap_or_default();
        vec![
            ("CARGO_CRATE_NAME", self.library().map(|it| it.name.clone()).unwrap_or_default()),
            ("CARGO_MANIFEST_DIR", self.folder().display().to_string()),
            ("CARGO_MANIFEST_PATH", self.manifest_path.display().to_string()),
            ("CARGO_PKG_AUTHORS", self.authors.join(":")),
            ("CARGO_PKG_DESCRIPTION", text(&self.description)),
            ("CARGO_PKG_HOMEPAGE", text(&self.homepage)),
            ("CARGO_PKG_LICENSE", text(&self.license)),
            ("CARGO_PKG_LICENSE_FILE", text(&self.license_file)),
            ("CARGO_PKG_NAME", self.name.clone()),
            ("CARGO_PKG_README", text(&self.readme)),
            ("CARGO_PKG_REPOSITORY", text(&self.repository)),
            ("CARGO_PKG_RUST_VERSION", text(&self.rust_version)),
            ("CARGO_PKG_VERSION", self.version.clone()),
            ("CARGO_PKG_VERSION_MAJOR", number(0)),
            ("CARGO_PKG_VERSION_MINOR", number(1)),
            ("CARGO_PKG_VERSION_PATCH", number(2)),
            ("CARGO_PKG_VERSION_PRE", pre.into()),
        ]
    }
}

/// What is turned on in a package, spelled as in `[features]`: `NAME`, `dep:NAME`, `NAME/FEATURE`.
pub struct Enabled<'a> {
    package: &'a Package,
    entries: BTreeSet<String>,
}

impl<'a> Enabled<'a> {
    /// Resolves the features of each package: its default ones, and those that the other packages
    /// ask for.
    pub fn in_all(packages: impl Iterator<Item = &'a Package>) -> BTreeMap<&'a Path, Self> {
        let start = |package| Self { package, entries: BTreeSet::new() };
        let mut all: BTreeMap<_, _> = packages.map(|it| (it.folder(), start(it))).collect();
        let mut requests: Vec<_> = all.keys().map(|&it| (it, "default".to_owned())).collect();
        while let Some((folder, feature)) = requests.pop() {
            if let Some(enabled) = all.get_mut(folder)
                && enabled.turn_on(&feature)
            {
                requests.extend(enabled.requests());
            }
        }
        all
    }

    pub fn features(&self) -> impl Iterator<Item = &'a String> {
        self.package.features.keys().filter(|name| self.entries.contains(*name))
    }

    pub fn dependencies(&self) -> impl Iterator<Item = &'a Dependency> {
        let is_on = |one: &Dependency| self.entries.contains(&format!("dep:{}", one.key()));
        let normal = self.package.dependencies.iter().filter(|one| one.is_normal());
        normal.filter(move |one| !one.optional || is_on(one))
    }

    /// Enables an entry and all that it implies. Returns whether it was off before.
    fn turn_on(&mut self, entry: &str) -> bool {
        if !self.entries.insert(entry.into()) {
            return false;
        }
        let package = self.package;
        for implied in package.features.get(entry).into_iter().flatten() {
            self.turn_on(implied);
        }
        // `NAME/FEATURE` turns on an optional dependency, and the feature of its name if there is
        // one. `NAME?/FEATURE` does neither.
        if let Some((name, _)) = entry.split_once('/')
            && package.dependencies.iter().any(|one| one.optional && one.key() == name)
        {
            self.turn_on(&format!("dep:{name}"));
            self.turn_on(name);
        }
        true
    }

    /// Returns the features that the package asks of its path dependencies, each with the
    /// dependency's folder.
    fn requests(&self) -> Vec<(&'a Path, String)> {
        let mut requests = Vec::new();
        for dependency in self.dependencies() {
            let Some(folder) = dependency.path.as_deref() else { continue };
            let forwarded = self.entries.iter().filter_map(|entry| {
                let (name, feature) = entry.split_once('/')?;
                (name.trim_end_matches('?') == dependency.key()).then_some(feature)
            });
            let features = dependency.features.iter().map(String::as_str).chain(forwarded);
            requests.extend(features.map(|feature| (folder, feature.to_owned())));
        }
        requests
    }
}
