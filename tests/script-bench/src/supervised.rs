//! The same script in a game that knows nothing of Sideline, under `sideline run`.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, ensure};
use sideline_harness::command::{CHECKOUT, Running, build_command};

use crate::session::source;

/// It has what the script uses of the demo's state, and prints each version that the script sets.
const GAME: &str = r#"#![allow(unused)]
#[derive(Default)] struct Game { score: u32, render: Render, inventory: Inventory }
#[derive(Default)] struct Render { labels: bool }
#[derive(Default)] struct Inventory { coins: u32 }
struct Hit { position: [f32; 2] }
struct Volley { shots: Vec<Shot> }
struct Shot { speed: f32 }
fn main() {
    let (mut game, mut shown) = (Game { score: 100, ..Game::default() }, 0);
    loop {
        if game.inventory.coins != shown {
            shown = game.inventory.coins;
            println!("{shown}");
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}"#;

/// What turns the demo's script into one for that game.
const CHANGES: [(&str, &str); 4] = [
    ("sideline_demo_game::prelude::*", "{crate::{Game, Hit, Volley}, sideline_api::Locals}"),
    ("<Game>", "<Locals>"),
    ("cx.game.", r#"cx.game.get_mut::<Game>("game").unwrap()."#),
    ("hit.position", "hit.position.into()"),
];

pub struct Supervised {
    _command: Running,
    printed: Receiver<String>,
    script: PathBuf,
    version: u32,
}

impl Supervised {
    pub fn start() -> anyhow::Result<Self> {
        let project = Path::new(CHECKOUT).join("target/tmp/scripted");
        // A version that is in the cache would not be compiled.
        let _ = ["cache", "scripts"].map(|folder| fs::remove_dir_all(project.join(folder)));
        ["src", "scripts"]
            .iter()
            .try_for_each(|folder| fs::create_dir_all(project.join(folder)))?;
        let manifest = "workspace = {}\npackage = { name = 'scripted', edition = '2024' }";
        fs::write(project.join("Cargo.toml"), manifest)?;
        fs::write(project.join("src/main.rs"), GAME)?;
        let mut command = Command::new(build_command());
        command.args([
            "run",
            "--quiet",
            "--console=none",
            "--scripts=scripts",
            "--cache-dir=cache",
        ]);
        command.args(["--data-dir=cache", "--profile", crate::PROFILE]).current_dir(&project);
        let mut command = Running::start(command.stdout(Stdio::piped()));
        let rows = BufReader::new(command.0.stdout.take().context("it is piped")?).lines();
        let (sender, printed) = mpsc::channel();
        thread::spawn(move || rows.map_while(Result::ok).try_for_each(|row| sender.send(row)));
        let script = project.join("scripts/hot.rs");
        let mut game = Self { _command: command, printed, script, version: 0 };
        game.save().map(|_| game)
    }

    /// Saves another version, and waits until that runs. Returns its number.
    pub fn save(&mut self) -> anyhow::Result<u32> {
        self.version += 1;
        let text =
            CHANGES.iter().fold(source(self.version), |text, (old, new)| text.replace(old, new));
        fs::write(&self.script, text)?;
        let row = self.printed.recv_timeout(Duration::from_secs(120)).context("it did not load")?;
        ensure!(row == self.version.to_string(), "the game printed {row}");
        Ok(self.version)
    }
}
