//! Builds the agent, once for each toolchain and target. It is no dependency of the game's, so the
//! game's manifest and lockfile stay as they are.

use std::env::consts::DLL_EXTENSION;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use cargo_metadata::Message;
use sideline_common::system::{create_private_folder, is_private};
use sideline_link::Format;
use sideline_mirror::Settings;
use sideline_runtime::live::relay::usual_cache_folder;
use toml::{Table, toml};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::toolchain::has_lld;
use crate::run::arguments::CargoOptions;
use crate::run::system::spawn_tied;

/// The path and the content of each file of the agent's workspace.
const SOURCE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/agent_source.rs"));

/// The crates that the game or loaded code names.
const NAMED: [&str; 6] = [
    "serde",
    "sideline_agent",
    "sideline_api",
    "sideline_hooks",
    "sideline_macros",
    "sideline_prelude",
];

/// The file that says which source was built, and where the results are.
const RECORD: &str = "built.json";

type Built = (u64, Vec<PathBuf>, Vec<(String, PathBuf)>);

/// Adds an agent that suits the project's toolchain to the wrapper's settings.
pub fn prepare(settings: &mut Settings, options: &CargoOptions) -> anyhow::Result<()> {
    let key =
        xxh3_64(format!("{} {:?}", settings.rustc_version, other_target(settings)).as_bytes());
    // It is shared by all projects. Without a cache folder of the user's, it stays in this one.
    let homes = [usual_cache_folder(), Some(settings.folder.clone())].into_iter().flatten();
    let mut homes = homes.map(|parent| parent.join(format!("agents/{key:016x}")));
    let is_usable = |home: &PathBuf| {
        create_private_folder(home)
            .and_then(|()| fs::metadata(home))
            .is_ok_and(|it| is_private(&it))
    };
    let home = homes.find(is_usable).context("cannot write to the target folder")?;
    let lock = File::create(home.join("lock"))?;
    lock.lock()?;
    let mut hash = Xxh3::new();
    SOURCE.iter().for_each(|(_, content)| hash.update(content));
    let known =
        fs::read(home.join(RECORD)).ok().and_then(|it| serde_json::from_slice::<Built>(&it).ok());
    let is_current =
        |it: &Built| it.0 == hash.digest() && it.2.iter().all(|(_, file)| file.exists());
    (_, settings.agent_folders, settings.agent_crates) = match known.filter(is_current) {
        Some(known) => known,
        None => build(&home, settings, options, hash.digest())?,
    };
    Ok(())
}

fn build(
    home: &Path,
    settings: &Settings,
    options: &CargoOptions,
    hash: u64,
) -> anyhow::Result<Built> {
    if !options.quiet {
        eprintln!(
            "   Preparing the console for this toolchain, which is done once for all projects"
        );
    }
    write_workspace(home).with_context(|| format!("cannot write to {}", home.display()))?;
    let mut cargo = Command::new(settings.program("cargo"));
    cargo.args(["build", "--package=sideline-agent", "--profile=agent"]).current_dir(home);
    cargo
        .arg("--message-format=json-render-diagnostics")
        .stdin(Stdio::null())
        .stdout(Stdio::piped());
    cargo.args(other_target(settings).map(|target| format!("--target={target}")));
    cargo
        .args(options.is_offline().then_some("--offline"))
        .args(options.quiet.then_some("--quiet"));
    cargo.env("RUSTC", settings.program("rustc"));
    cargo.envs(
        ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, home.join("target"))),
    );
    // The game may have the same crates, and rustc must tell its copies from the agent's.
    let mut flags = vec!["-Cmetadata=sideline-agent", "--cap-lints=allow"];
    // Otherwise the game's link would need the import libraries that come with old `windows-sys`.
    flags.extend((settings.format() == Format::Pe).then_some("--cfg=windows_raw_dylib"));
    // For this one target, rustc asks for its own lld unless it is told not to.
    if settings.triple() == "x86_64-unknown-linux-gnu" && !has_lld(settings) {
        flags.push("-Clinker-features=-lld");
    }
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    let (mut child, _tie) = spawn_tied(&mut cargo).context("cannot run cargo")?;
    let (mut folders, mut crates) = (Vec::new(), Vec::new());
    for message in Message::parse_stream(BufReader::new(child.stdout.take().expect("it is piped")))
    {
        let Message::CompilerArtifact(artifact) = message? else { continue };
        let mut files = artifact.filenames.iter().map(|file| file.as_std_path());
        if let Some(file) =
            files.find(|it| it.extension().is_some_and(|it| it == "rmeta" || it == DLL_EXTENSION))
        {
            folders.push(file.with_file_name(""));
            let name = artifact.target.name.clone();
            let library = if artifact.target.is_proc_macro() {
                file.into()
            } else {
                file.with_extension("rlib")
            };
            crates.extend(NAMED.contains(&&*name).then_some((name, library)));
        }
    }
    ensure!(child.wait()?.success(), "the console's own code did not build; cargo has said why");
    folders.sort();
    folders.dedup();
    crates.sort();
    let built = (hash, folders, crates);
    fs::write(home.join(RECORD), serde_json::to_vec(&built)?)?;
    Ok(built)
}

fn write_workspace(home: &Path) -> anyhow::Result<()> {
    let packed = SOURCE.iter().find(|(path, _)| *path == "Cargo.toml");
    let version = concat!("=", env!("CARGO_PKG_VERSION"));
    let mut manifest: Table = match packed {
        Some((_, text)) => str::from_utf8(text)?.parse()?,
        None => toml! {
            package = { name = "agent", edition = "2024" }
            lib = { path = "Cargo.toml" }
            dependencies = { sideline-agent = version }
            [workspace]
        },
    };
    if let Some(workspace) = manifest["workspace"].as_table_mut().filter(|_| packed.is_some()) {
        workspace.retain(|key, _| key != "default-members");
        workspace["members"] = vec!["console/agent"].into();
    }
    manifest.extend(toml! {
        [profile.agent]
        inherits = "release"
        opt-level = 1
        debug = false
        lto = false
        panic = "unwind"
    });
    let manifest = manifest.to_string();
    let others = SOURCE.iter().copied().filter(|(path, _)| *path != "Cargo.toml");
    for (path, content) in others.chain([("Cargo.toml", manifest.as_bytes())]) {
        let file = home.join(path);
        // An unchanged file keeps its time, so that cargo builds only what has changed.
        if fs::read(&file).ok().as_deref() != Some(content) {
            fs::create_dir_all(file.with_file_name(""))?;
            fs::write(file, content)?;
        }
    }
    Ok(())
}

/// Returns the target unless it is the host, whose agent is the same whether it is named or not.
fn other_target(settings: &Settings) -> Option<&str> {
    settings.target.as_deref().filter(|target| *target != settings.host())
}
