//! What the console adds to the builds of the game that `sideline new` writes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use cargo_metadata::Message;
use sideline_harness::times::Times;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const RELINKS: usize = 9;

pub fn report() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let game = &folder.path().join("starter");
    write_starter(game)?;
    let main = game.join("src/main.rs");
    let sides = ["", "sideline/runtime", "console"];
    let mut clean = Times::default();
    let mut rows = Vec::new();
    for features in sides {
        let binary = clean.time(|| build(game, features))?;
        rows.push((clean.last() / 1000.0, fs::metadata(binary)?.len(), Times::default()));
    }
    for _ in 0..RELINKS {
        for (features, (_, _, relinks)) in sides.iter().zip(&mut rows) {
            fs::write(&main, fs::read(&main)?)?;
            relinks.time(|| build(game, features))?;
        }
    }
    println!("\n## Builds\n\n| the starter | a clean build, s | a relink, median s | binary, MB |");
    println!("|---|--:|--:|--:|");
    let names = ["without the console", "with only the runtime", "with the console"];
    for (name, (clean, bytes, relinks)) in names.iter().zip(&rows) {
        let (relink, megabytes) = (relinks.median() / 1000.0, *bytes as f64 / 1e6);
        println!("| {name} | {clean:.1} | {relink:.2} | {megabytes:.0} |");
    }
    let added = |side: usize| rows[side].0 - rows[0].0;
    println!(
        "\nThe runtime adds {:.2} times as much to a clean build as the whole console.",
        added(1) / added(2)
    );
    Ok(())
}

fn write_starter(game: &Path) -> anyhow::Result<()> {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--package=sideline-cli", "--no-default-features", "--", "new"])
        .arg(game)
        .args(["--path", CHECKOUT])
        .current_dir(CHECKOUT)
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), game.join("Cargo.lock"))?;
    Ok(())
}

/// Gives the binary. Each set of features has its own target folder, so that all start clean.
fn build(game: &Path, features: &str) -> anyhow::Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--offline", "--message-format=json-render-diagnostics"])
        .args(["--no-default-features", "--features", features])
        .args(["--target-dir", &format!("target-{}", features.replace('/', "-"))])
        .current_dir(game)
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Message::parse_stream(output.stdout.as_slice())
        .find_map(|message| match message {
            Ok(Message::CompilerArtifact(artifact)) if !artifact.fresh => artifact.executable,
            _ => None,
        })
        .map(PathBuf::from)
        .context("cargo linked no binary")
}
