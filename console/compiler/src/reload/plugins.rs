//! Builds the plugins. Each is compiled as it is written, against the game's crates and the plugins
//! before it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use sideline_common::messages::reload::Unit;

use super::crates::{CrateFailure, CratePlan, Crates, LoadedCrate, read_sources};
use super::manifests::{Manifests, Packages};
use super::package::{Dependency, Enabled, Package};
use super::problem_in;
use super::scan::note;
use super::{Batch, shown};
use crate::codegen::{FileNames, Generated};
use crate::rustc::CrateJob;

pub(super) fn scan(
    folder: &Path,
    manifests: &mut Manifests,
    crates: &mut Crates,
    batch: &mut Batch,
    is_cancelled: &mut dyn FnMut() -> bool,
) -> Option<()> {
    let packages = manifests.plugins_in(folder);
    let mut scan = Scan {
        folder,
        packages: &packages,
        enabled: &Enabled::in_all(packages.values().flatten()),
        manifests,
        crates,
        batch,
        is_cancelled,
        built: BTreeMap::new(),
        path: Vec::new(),
    };
    packages.keys().try_for_each(|name| scan.visit(name))
}

struct Scan<'a> {
    folder: &'a Path,
    packages: &'a Packages,
    /// The enabled features of each plugin, by its folder.
    enabled: &'a BTreeMap<&'a Path, Enabled<'a>>,
    manifests: &'a Manifests,
    crates: &'a mut Crates,
    batch: &'a mut Batch,
    is_cancelled: &'a mut dyn FnMut() -> bool,
    built: BTreeMap<&'a str, Option<Rc<LoadedCrate>>>,
    /// The plugins that are being visited, each needed by the one before.
    path: Vec<&'a str>,
}

impl<'a> Scan<'a> {
    /// Adds a plugin to the batch, after all the plugins that it needs. Returns `None` if the scan
    /// must end.
    fn visit(&mut self, name: &'a str) -> Option<()> {
        let manifest = self.folder.join(name).join("Cargo.toml");
        if let Some(at) = self.path.iter().position(|&visited| visited == name) {
            let cycle = [&self.path[at..], &[name]].concat().join(" → ");
            self.batch.add(problem_in(&manifest, format!("plugins depend on each other in a cycle: {cycle}; remove one of these dependencies")));
            return Some(());
        } else if self.built.contains_key(name) {
            return Some(());
        }
        let package = self.packages[name].as_ref();
        let declared = package.iter().flat_map(|it| self.enabled[it.folder()].dependencies());
        let needs: BTreeSet<&str> =
            declared.filter_map(|dependency| self.plugin_of(dependency)).collect();
        self.path.push(name);
        needs.iter().try_for_each(|need| self.visit(need))?;
        self.path.pop();

        let loaded = match package {
            Err(reason) => {
                Err(problem_in(self.folder, format!("cargo cannot read the plugins: {reason}"))
                    .into())
            }
            // A plugin that this one needs has failed, and the problem is reported there.
            Ok(_) if needs.iter().any(|need| !matches!(self.built.get(need), Some(Some(_)))) => {
                Ok(None)
            }
            Ok(package) => self.build(package, &manifest).map(Some),
        };
        let loaded = note(self.batch, loaded)?.flatten();
        let code = loaded.as_ref().and_then(|loaded| loaded.library(true));
        self.built.insert(name, loaded);
        let needs = needs.into_iter().map(str::to_owned).collect();
        self.offer(Unit {
            name: name.into(),
            is_plugin: true,
            file: shown(&self.folder.join(name)),
            needs,
            library: code,
        });
        Some(())
    }

    /// Adds a plugin to the batch, and merges it and the groups of the plugins that it needs into
    /// one group.
    fn offer(&mut self, offer: Unit) {
        let is_needed =
            |group: &mut Vec<Unit>| group.iter().any(|other| offer.needs.contains(&other.name));
        let mut group: Vec<Unit> = self.batch.groups.extract_if(.., is_needed).flatten().collect();
        group.push(offer);
        self.batch.groups.push(group);
    }

    fn plugin_of(&self, dependency: &Dependency) -> Option<&'a str> {
        let name = dependency.path.as_ref()?.strip_prefix(self.folder).ok()?.to_str()?;
        self.packages.get_key_value(name).map(|(name, _)| &**name)
    }

    fn build(
        &mut self,
        package: &Package,
        manifest: &Path,
    ) -> Result<Rc<LoadedCrate>, CrateFailure> {
        let wrong = |reason: &str| problem_in(manifest, reason);
        let library =
            package.library().ok_or_else(|| wrong("a plugin is a library; add `src/lib.rs`"))?;
        if package.has_build_script() {
            return Err(wrong("a plugin with a build script cannot be reloaded; move that part to a crate that the game links").into());
        }
        let root = &*library.src_path;
        let mut job = CrateJob {
            name: library.name.clone(),
            root: root.to_owned(),
            edition: Some(library.edition.clone()),
            features: self.enabled[package.folder()].features().cloned().collect(),
            is_library: true,
            environment: package.environment(),
            ..CrateJob::default()
        };
        let plugins = self.resolve(package, &mut job).map_err(|reason| wrong(&reason))?;
        let sources = read_sources(root, root.parent())?;
        let prepare = |job: &CrateJob| {
            let files = sources.iter().map(|(file, text)| {
                Generated::of_file(
                    text,
                    FileNames { by_rustc: file.display().to_string(), by_the_user: shown(file) },
                )
            });
            Ok(vec![(job.clone(), files.collect())])
        };
        let loaded = self.crates.build(
            &CratePlan {
                may_hurry: false,
                sources: &sources,
                job,
                dependencies: plugins,
                prepare: &prepare,
            },
            self.is_cancelled,
        )?;
        let no_state = "a plugin needs one struct with `#[derive(Default, PluginState)]` and an `impl Plugin` for it";
        loaded.library(true).ok_or_else(|| problem_in(root, no_state))?;
        Ok(loaded)
    }

    /// Adds the package's dependencies on the game's crates to the job, and returns its
    /// dependencies on plugins.
    fn resolve(
        &self,
        package: &Package,
        job: &mut CrateJob,
    ) -> Result<Vec<(String, Rc<LoadedCrate>)>, String> {
        let (game, mut plugins) = (&self.crates.game, Vec::new());
        for dependency in self.enabled[package.folder()].dependencies() {
            let name = &dependency.name;
            let real_name =
                self.manifests.library_names.get(name).unwrap_or(name).replace('-', "_");
            let known_as = dependency
                .rename
                .as_ref()
                .map_or(real_name.clone(), |rename| rename.replace('-', "_"));
            let linked = game.record.crates().filter(|stamped| stamped.real_name() == real_name);
            let is_among_plugins =
                dependency.path.as_ref().is_some_and(|path| path.starts_with(self.folder));
            match (
                self.plugin_of(dependency),
                linked.max_by_key(|stamped| stamped.name == known_as),
            ) {
                (Some(plugin), _) => {
                    plugins.extend(self.built[plugin].clone().map(|loaded| (known_as, loaded)))
                }
                (None, Some(stamped)) => job.externs.push((known_as, stamped)),
                // The dependency may be for another platform. If it is used, rustc will say so.
                (None, None) if dependency.target.is_some() => {}
                (None, None) if is_among_plugins => {
                    return Err(format!("it needs the plugin `{name}`, which is missing"));
                }
                (None, None) => {
                    return Err(format!("it depends on `{name}`, so {}", game.how_to_link()));
                }
            }
        }
        Ok(plugins)
    }
}
