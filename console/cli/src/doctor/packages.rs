//! Checks the game's packages: what they depend on, and what their sources mention.

use std::fs;

use cargo_metadata::camino::Utf8Path;
use cargo_metadata::{Dependency, DependencyKind, Metadata, Package, Target};

use super::Finding;
use super::sources::{mentions, states_with_lifetimes};

const ENGINES: [&str; 2] = ["sideline", "sideline-bevy"];
const MAKES_CONSOLE: [&str; 2] = ["console!", "plugin!"];

const MOVE_TO_LIBRARY: &str = "\
A line is compiled against the game's libraries, and cannot name what is in its binary.
1. Create src/lib.rs, and move the state and the `mod` rows of src/main.rs into it. If Cargo.toml
   has `autolib = false`, as that of a package from crates.io does, remove that.
2. Make `pub` what lines are to use.
3. In src/main.rs, keep `fn main`, and write `use {crate}::*;`.
4. `cargo test` now runs the examples in those modules' doc comments. If they are not meant to
   compile, set `doctest = false` under `[lib]` in Cargo.toml.";

const SHARE: &str = r#"The state's library must be a package of its own. Add a package `game-shared` with
    [lib]
    crate-type = ["dylib"]
that depends on that library, on `sideline-prelude` and on each crate that lines are to name. In
its src/lib.rs write `use NAME as _;` for each of them. Then have the binary depend on it:
    [target.'cfg(not(target_os = "linux"))'.dependencies]
    game-shared = { path = "../game-shared" }
and list it under `exclude` in `[workspace]`. To ship without it, make it `optional`, behind your
feature `console`. `sideline new --portable` writes an example."#;

pub fn examine(workspace: &Metadata, is_portable: bool) -> Vec<Finding> {
    let runnable = |package: &&Package| package.targets.iter().any(is_runnable);
    let all: Vec<&Package> = workspace.packages.iter().filter(runnable).collect();
    let mut games: Vec<_> = all
        .iter()
        .copied()
        .filter(|package| mentions(package, is_runnable, &MAKES_CONSOLE) && has_engine(package))
        .collect();
    if games.is_empty() {
        games = all.iter().copied().filter(|package| has_engine(package)).collect();
    }
    if games.is_empty() {
        let default = workspace.workspace_default_packages();
        games = default.into_iter().filter(runnable).chain(all).take(1).collect();
    }
    if games.is_empty() {
        let cure = "Run this in the project of the game's executable.";
        return vec![Finding::problem("the project has no binary and no example", cure)];
    }
    games.into_iter().flat_map(|game| Game { workspace, game }.examine(is_portable)).collect()
}

struct Game<'a> {
    workspace: &'a Metadata,
    game: &'a Package,
}

impl Game<'_> {
    fn examine(&self, is_portable: bool) -> Vec<Finding> {
        let (game, name) = (self.game, &self.game.name);
        let check = |holds: bool, fine: &str, what: &str, cure: &str| match holds {
            true => Finding::Fine(format!("{name} {fine}")),
            false => Finding::problem(format!("{name} {what}"), cure),
        };
        let add = format!(
            "Add `sideline`, or for Bevy `sideline-bevy`, to `[dependencies]` in {}.",
            game.manifest_path
        );
        let mut findings = vec![
            check(has_engine(game), "depends on Sideline", "does not depend on Sideline", &add),
            self.state(),
            check(
                mentions(game, is_runnable, &MAKES_CONSOLE),
                "makes a console",
                "makes no console in its binary",
                "In src/main.rs, write `let mut console = sideline::console!(my_game::Game);`, and once a frame\n\
                 `console.update(&mut game, dt);`. With Bevy, add `sideline_bevy::plugin!()` to the app.",
            ),
        ];
        if has_engine(game) && !self.libraries().any(can_have_console) {
            findings.push(Finding::problem(
                format!("{name} has Sideline's feature `console` off, and nothing turns it on"),
                "Add this to its Cargo.toml:\n    [features]\n    default = [\"console\"]\n    \
                 console = [\"sideline/console\"]",
            ));
        }
        let states = self.libraries().flat_map(|it| states_with_lifetimes(it, is_library));
        findings.extend(states.map(|state| {
            Finding::problem(
                format!("the state `{state}` has a lifetime, which the console cannot work with"),
                "Let each field own its data (`Rc`, `Arc`), or borrow it as `&'static` (`Box::leak`).",
            )
        }));
        let wrapper = game.dependencies.iter().find(|one| is_wrapper(one));
        let exports = depends_on(game, "sideline-build", true)
            && mentions(game, Target::is_custom_build, &["export_symbols"]);
        findings.push(match is_portable || wrapper.is_some() && !exports {
            true => check(
                wrapper.is_some(),
                "has its state in a shared library",
                "has no shared library for lines to be linked against",
                SHARE,
            ),
            false => check(
                exports,
                "exports its symbols",
                "does not export its symbols",
                "Add `sideline-build` to `[build-dependencies]`, and write this in build.rs:\n    \
                 fn main() {\n        sideline_build::export_symbols();\n        \
                 println!(\"cargo:rerun-if-changed=build.rs\");\n    }\n\
                 If Cargo.toml has `build = false`, as that of a package from crates.io may, remove that.",
            ),
        });
        if exports && !limits_reruns(game) {
            findings.push(Finding::Note(format!(
                "cargo builds {name} again whenever any file in its folder changes; unless build.rs \
                 reads those, add `println!(\"cargo:rerun-if-changed=build.rs\");` to it"
            )));
        }
        if let Some(member) = self.libraries().find(|it| it.targets.iter().any(Target::is_dylib))
            && wrapper.is_some_and(|one| one.path.as_deref() == member.manifest_path.parent())
        {
            findings.push(Finding::problem(
                format!(
                    "{} is a member of the workspace, so `cargo build --workspace` cannot link it",
                    member.name
                ),
                "List its folder under `exclude` in `[workspace]`, and keep it out of `members` and their folders.",
            ));
        }
        let has_allocator = |package| mentions(package, |_| true, &["global_allocator"]);
        if is_portable && self.libraries().any(has_allocator) {
            findings.push(Finding::Note(format!(
                "{name} has a `#[global_allocator]`, which can crash a program that has a shared \
                 library; use `sideline run`, or leave it out with a `cfg` while you embed the console"
            )));
        }
        if !mentions(game, |_| true, &["allow_attaching"]) {
            findings.push(Finding::Note(format!(
                "`sideline attach` reaches {name} only if it calls `allow_attaching()`"
            )));
        }
        findings
    }

    fn state(&self) -> Finding {
        let name = &self.game.name;
        let is_bevy = depends_on(self.game, "sideline-bevy", false);
        let holds_state = |package: &&Package| match is_bevy {
            true => package.targets.iter().any(is_library),
            false => mentions(package, is_library, &["Expose"]),
        };
        let moving = MOVE_TO_LIBRARY.replace("{crate}", &name.replace('-', "_"));
        let has_library = self.libraries().any(|package| package.targets.iter().any(is_library));
        match self.libraries().find(holds_state) {
            Some(library) => {
                Finding::Fine(format!("{name} has its state in the library {}", library.name))
            }
            None if self.game.targets.iter().any(|it| it.is_cdylib() && !is_library(it)) => {
                Finding::problem(
                    format!("the library of {name} is only a `cdylib`, which Rust cannot link"),
                    "Add `\"rlib\"` to its `crate-type`.",
                )
            }
            None if self.may_have_state_elsewhere() => Finding::Note(format!(
                "the state of {name} may be in a package outside this workspace, which is not read"
            )),
            None if !has_library || mentions(self.game, is_runnable, &["Expose"]) => {
                Finding::problem(format!("{name} has its state in the binary crate"), moving)
            }
            None => Finding::problem(
                format!("no library of {name} exposes a state"),
                "Put `#[derive(sideline::Expose)]` on the public struct that holds the game.",
            ),
        }
    }

    fn may_have_state_elsewhere(&self) -> bool {
        let is_member = |name: &str| self.workspace.packages.iter().any(|it| it.name == name);
        let mut local = self.game.dependencies.iter().filter(|one| one.path.is_some());
        !mentions(self.game, is_runnable, &["Expose"])
            && mentions(self.game, is_runnable, &MAKES_CONSOLE)
            && local.any(|one| {
                !is_member(&one.name) && !one.name.starts_with("sideline") && !is_wrapper(one)
            })
    }

    /// Returns the game's own package, and the workspace's packages that it depends on.
    fn libraries(&self) -> impl Iterator<Item = &Package> {
        let is_used = |other: &&Package| {
            depends_on(self.game, &other.name, false) && !ENGINES.contains(&&**other.name)
        };
        [self.game].into_iter().chain(self.workspace.packages.iter().filter(is_used))
    }
}

/// Returns whether the dependency is a local `dylib`. Its manifest is read directly, because cargo
/// does not describe a package that is not a member of the workspace.
fn is_wrapper(dependency: &Dependency) -> bool {
    let read = |folder: &Utf8Path| fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok();
    let table: Option<toml::Table> = dependency.path.as_deref().and_then(read);
    let types = table.as_ref().and_then(|table| table.get("lib")?.get("crate-type")?.as_array());
    types.is_some_and(|types| types.contains(&"dylib".into()))
}

fn limits_reruns(package: &Package) -> bool {
    let scripts = package.targets.iter().filter(|target| target.is_custom_build());
    scripts.flat_map(|it| fs::read_to_string(&it.src_path)).any(|text| text.contains("rerun-if-"))
}

fn is_runnable(target: &Target) -> bool {
    target.is_bin() || target.is_example()
}

fn is_library(target: &Target) -> bool {
    target.is_lib() || target.is_rlib() || target.is_dylib()
}

fn has_engine(package: &Package) -> bool {
    ENGINES.iter().any(|engine| depends_on(package, engine, false))
}

/// Returns whether the package enables the console's feature, or has a feature of its own that
/// does.
fn can_have_console(package: &Package) -> bool {
    let is_it = |feature: &String| {
        matches!(feature.rsplit('/').next(), Some("console" | "bundle" | "runtime"))
    };
    let mut engines = package.dependencies.iter().filter(|one| ENGINES.contains(&&*one.name));
    engines.any(|engine| engine.uses_default_features || engine.features.iter().any(is_it))
        || package.features.values().flatten().any(|other| other.contains('/') && is_it(other))
}

fn depends_on(package: &Package, name: &str, to_build: bool) -> bool {
    let mut named = package.dependencies.iter().filter(|dependency| dependency.name == name);
    named.any(|dependency| (dependency.kind == DependencyKind::Build) == to_build)
}
