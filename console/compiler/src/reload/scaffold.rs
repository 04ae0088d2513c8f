//! Implements `:new script NAME` and `:new plugin NAME`.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use sideline_common::system::canonicalize;
use sideline_common::system::disk;

use super::manifests::Manifests;
use super::package::Dependency;
use super::shown;
use crate::game::GameInfo;

pub fn script(folder: &Path, name: &str, game: &GameInfo) -> Result<PathBuf, String> {
    if sideline_build::NOT_SCRIPTS.contains(&name) {
        return Err(format!(
            "`{name}.rs` has another meaning in the scripts' folder; choose another name"
        ));
    }
    let file = folder.join(format!("{name}.rs"));
    write_new(&file, &fill(sideline_templates::NEW_SCRIPT, name, game))?;
    Ok(file)
}

pub fn plugin(
    folder: &Path,
    name: &str,
    game: &GameInfo,
    manifests: &Manifests,
) -> Result<PathBuf, String> {
    let folder = folder.join(name);
    if folder.exists() {
        return Err(exists(&folder));
    }
    let package = format!("{}-{name}", game.record.package.unwrap_or("game"));
    let manifest = sideline_templates::NEW_PLUGIN_MANIFEST.replace("{{package}}", &package);
    let manifest = manifest.replace("{{dependencies}}", &dependencies(&folder, game, manifests)?);
    let file = folder.join("src/lib.rs");
    write_new(&file, &fill(sideline_templates::NEW_PLUGIN, name, game))
        .and_then(|()| write_new(&folder.join("Cargo.toml"), &manifest))
        // Half a package would keep cargo from reading the workspace.
        .inspect_err(|_| _ = fs::remove_dir_all(&folder))?;
    Ok(file)
}

fn fill(template: &str, name: &str, game: &GameInfo) -> String {
    let path = game.state_path.trim_start_matches(':').replace(' ', "");
    let (imports, game) =
        match path.rsplit_once("::").filter(|(_, game)| !path.contains('<') && *game != "State") {
            Some((_, game)) => (format!("use {path};"), game),
            None => (format!("type Game = {path};"), "Game"),
        };
    template.replace("{{imports}}", &imports).replace("{{game}}", game).replace("{{name}}", name)
}

/// Returns a new plugin's dependencies: the state's crate and the prelude, from wherever the game
/// gets them.
fn dependencies(plugin: &Path, game: &GameInfo, manifests: &Manifests) -> Result<String, String> {
    let manifest = game.record.manifest();
    let metadata = manifests
        .ask_cargo(&manifest)
        .map_err(|reason| format!("cargo cannot read the game's manifest: {reason}"))?;
    let package = metadata.packages.iter().find(|package| package.manifest_path == manifest);
    let declared: Vec<&Dependency> =
        package.iter().flat_map(|it| &it.dependencies).filter(|one| one.is_normal()).collect();
    let by_path = |folder: &Path| {
        format!("{{ path = {:?} }}", relative(folder, plugin).display().to_string())
    };
    let source =
        |dependency: &Dependency, detour: &str| match (&dependency.path, &dependency.source) {
            (Some(path), _) => by_path(&canonicalize(path.join(detour)).unwrap_or_default()),
            (_, Some(source)) if source.starts_with("git+") => {
                let (url, query) = source[4..].split_once('?').unwrap_or((&source[4..], ""));
                let revision =
                    query.split_once('=').map(|(kind, which)| format!(", {kind} = {which:?}"));
                format!("{{ git = {url:?}{} }}", revision.unwrap_or_default())
            }
            _ => format!("\"{}\"", dependency.req),
        };
    let state = game.state_crate();
    let member = metadata
        .packages
        .iter()
        .find(|package| package.library().is_some_and(|library| library.name == state));
    let of_member =
        member.map(|package| format!("{} = {}", package.name, by_path(package.folder())));
    let outside = declared.iter().find(|one| one.name.replace('-', "_") == state);
    let state = of_member.or(outside.map(|one| format!("{} = {}", one.name, source(one, ""))));
    let engine = declared.iter().find(|one| matches!(&*one.name, "sideline" | "sideline-bevy"));
    let prelude =
        engine.map(|engine| format!("sideline-prelude = {}", source(engine, "../../prelude")));
    Ok(state.into_iter().chain(prelude).collect::<Vec<_>>().join("\n"))
}

fn relative(target: &Path, from: &Path) -> PathBuf {
    let common =
        target.components().zip(from.components()).take_while(|(one, other)| one == other).count();
    from.components()
        .skip(common)
        .map(|_| Component::ParentDir)
        .chain(target.components().skip(common))
        .collect()
}

fn exists(path: &Path) -> String {
    format!("{} exists already; choose another name", shown(path))
}

fn write_new(file: &Path, text: &str) -> Result<(), String> {
    let folder = fs::create_dir_all(file.parent().unwrap_or(file));
    folder.and_then(|()| disk::write_new(file, text)).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => exists(file),
        _ => format!(
            "cannot write {} ({error}); check the disk's free space and the permissions",
            shown(file)
        ),
    })
}
