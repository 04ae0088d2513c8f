//! Lines typed into the testbed, through the protocol and the real compiler.

#[cfg(target_os = "linux")]
mod apart;
mod automation;
mod caching;
mod commands;
mod completion;
mod declarations;
mod diagnostics;
mod drafts;
mod faults;
mod freezes;
mod limits;
mod literals;
mod meaning;
mod memory;
mod places;
mod plain_rustc;
#[cfg(target_os = "linux")]
mod processes;
mod protocol;
mod redefinitions;
mod sharing;
mod stored;
#[cfg(target_os = "linux")]
mod surroundings;
mod tasks;

use std::path::Path;
use std::process::Command;

use expect_test::Expect;
use sideline_harness::{Game, wine};
use tempfile::TempDir;

fn new_folder() -> TempDir {
    tempfile::Builder::new().prefix("side line é ").tempdir().unwrap()
}

const COMPILER: &str = env!("CARGO_BIN_EXE_sideline-testbed-compiler");

fn testbed(cache: &Path) -> Command {
    let mut command = wine::game(env!("CARGO_BIN_EXE_sideline-testbed"));
    command.arg(cache);
    command
}

fn start_in(cache: &Path) -> Game {
    Game::start_either_way(&mut testbed(cache), COMPILER)
}

/// The folder must be kept for as long as the game.
fn start() -> (TempDir, Game) {
    let folder = new_folder();
    let game = start_in(&folder.path().join("cache"));
    (folder, game)
}

/// Types the lines into one game, and compares all that it says.
fn check(lines: &[&str], expected: Expect) {
    let (_folder, mut game) = start();
    let transcript: String =
        lines.iter().map(|line| format!("> {line}\n{}", game.eval(line))).collect();
    assert!(game.close().success());
    expected.assert_eq(&transcript);
}
