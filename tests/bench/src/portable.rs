//! Lines under `sideline run --portable`, beside those that the toolchain's lld links.

use std::process::Command;

use sideline_harness::command::build_command_without_window;
use sideline_harness::times::{Times, pause};
use sideline_harness::{Game, files};

use crate::run::{LINES, row};

const GAME: &str = "fn main() { let mut score = 0u32; loop { score += 1; } }";

pub fn report() -> anyhow::Result<()> {
    let (sideline, folder) = (build_command_without_window(), tempfile::tempdir()?);
    let mut games = [("thin", None), ("portable", Some("--portable"))].map(|(name, option)| {
        let project = folder.path().join(name);
        files::write(&project.join("src/main.rs"), GAME);
        files::write(&project.join("Cargo.toml"), "package = { name = 'game', edition = '2024' }");
        let mut command = Command::new(&sideline);
        command.args(["run", "--json", "--cache-dir=cache", "--data-dir=data"]).args(option);
        let mut game = Game::start(command.current_dir(project));
        game.value("score");
        game
    });
    println!(
        "\n## The portable mode\n\n| a never-seen line, ms | with lld | portable | ratio |\n|---|--:|--:|--:|"
    );
    for line in LINES {
        let mut times = <[Times; 2]>::default();
        for round in 0..15 {
            for (game, times) in games.iter_mut().zip(&mut times) {
                pause();
                times.time(|| {
                    game.value(&line.replace("SCORE", "score").replace('@', &round.to_string()))
                });
            }
        }
        row(&format!("`{}`", line.replace("SCORE", "score").replace("_@", "")), times, 1.0);
    }
    Ok(())
}
