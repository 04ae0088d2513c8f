//! The demo's state under the embedded console, and under `sideline run`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::ensure;
use sideline_harness::Game;
use sideline_harness::command::{CHECKOUT, build_command};
use sideline_harness::responsiveness::{PARTS, Subject, among};

use crate::lines::LINES;

/// Lines that need no crate, and that make rustc instantiate much of std.
const OF_STD: [&str; 6] = [
    "(1..100u32).filter(|n| n % 3 == 0).map(|n| n * n).sum::<u32>()",
    r#""a few words".split(' ').map(str::to_uppercase).collect::<Vec<_>>().join("-")"#,
    "{ let mut all = vec![3, 1, 2]; all.sort(); all }",
    r#"{ let mut all = vec!["bb", "a"]; all.sort_by_key(|word| word.len()); all }"#,
    r#""level 12".chars().rev().filter(char::is_ascii_digit).collect::<String>()"#,
    "[1.5f32, 2.5].iter().zip([2.0, 3.0]).map(|(a, b)| a * b).fold(0.0, f32::max)",
];

/// A game without a console, whose locals have the names of the demo's fields.
const PLAIN_GAME: &str = "#![allow(unused)]
use sideline_demo_game::{Game, prelude::*};
use sideline_prelude::{Color, Vec2, vec2};
fn main() {
    let Game { scene, render, time, inventory, perf, tiles, .. } = Game::default();
    loop {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}";

/// `wanted` has the names of the ways to run and of the parts. Where it has none, all are measured.
pub fn report(wanted: &[String]) -> anyhow::Result<()> {
    let (is_way, is_part) = (among(&["embedded", "run"], wanted), among(&PARTS, wanted));
    let (program, folder) = (std::env::current_exe()?, tempfile::tempdir()?);
    let embedded = Subject {
        name: "The demo, embedded",
        start: &|cache| Game::start(Command::new(&program).args(["lines", "--serve"]).arg(cache)),
        lines: &LINES,
        checked: &OF_STD,
        check: &|line| check(line, folder.path()),
        completions: [
            (r#"scene["Bomb37"]."#, "translate"),
            (r#"scene["Bomb37"].position."#, "length"),
        ],
    };
    println!("\n## Responsiveness");
    if is_way("embedded") {
        embedded.report(is_part);
    }
    if is_way("run") {
        let (sideline, project) =
            (build_command(), Path::new(CHECKOUT).join("target/tmp/plain-demo"));
        let manifest = format!(
            "workspace = {{}}\npackage = {{ name = 'plain', edition = '2024' }}\n[dependencies]
            sideline-demo-game.path = '{CHECKOUT}/host/game'\nsideline-prelude.path = '{CHECKOUT}/prelude'"
        );
        fs::create_dir_all(project.join("src"))?;
        fs::write(project.join("Cargo.toml"), manifest)?;
        fs::write(project.join("src/main.rs"), PLAIN_GAME)?;
        let command = |cache: &Path| {
            let mut command = Command::new(&sideline);
            command.args(["run", "--quiet", "--json", "--cache-dir"]).arg(cache);
            command.arg("--data-dir").arg(cache).current_dir(&project);
            command
        };
        ensure!(command(folder.path()).stdin(Stdio::null()).status()?.success());
        // The console's own `draw` takes its own vectors, and not the game's.
        let lines = Vec::from_iter(LINES.into_iter().filter(|line| !line.starts_with("draw")));
        let start = &|cache: &Path| Game::start(&mut command(cache));
        Subject { name: "The demo, under `sideline run`", start, lines: &lines, ..embedded }
            .report(is_part);
    }
    Ok(())
}

fn check(line: &str, folder: &Path) {
    let source =
        format!("#[unsafe(no_mangle)] pub fn run() -> String {{ format!(\"{{:?}}\", {line}) }}");
    fs::write(folder.join("line.rs"), source).expect("the folder is ours");
    // The toolchain's rustc is run directly, to avoid the delay of rustup's proxy.
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.args(["line.rs", "--edition=2024", "--crate-type=cdylib", "--emit=metadata"]);
    assert!(rustc.current_dir(folder).status().expect("rustc starts").success());
}
