//! A game that watches a folder with the script `hot` in it.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::ensure;
use sideline::{Console, Options};
use sideline_demo_game::Game;
use tempfile::TempDir;

pub const DT: f32 = 1.0 / 60.0;

pub fn source(version: u32) -> String {
    include_str!("fountain.rs").replace("VERSION: u32 = 0", &format!("VERSION: u32 = {version}"))
}

pub struct Session {
    pub console: Console<Game>,
    pub game: Game,
    version: u32,
    folder: TempDir,
}

impl Session {
    pub fn start() -> anyhow::Result<Self> {
        let folder = tempfile::tempdir()?;
        let scripts = folder.path().join("scripts");
        fs::create_dir(&scripts)?;
        let options =
            Options::default().cache_dir(folder.path().join("cache")).scripts_dir(scripts);
        let console = sideline::console!(Game, options = options);
        let mut session = Self { console, game: Game::default(), version: 0, folder };
        session.game.render.labels = false;
        // The script takes it for its number of particles.
        session.game.score = 100;
        session.save()?;
        Ok(session)
    }

    /// Saves another version, and plays until that runs. Gives its number.
    pub fn save(&mut self) -> anyhow::Result<u32> {
        self.version += 1;
        self.write("hot", &source(self.version))?;
        self.play_until(|session| session.game.inventory.coins == session.version)?;
        Ok(self.version)
    }

    pub fn write(&self, script: &str, source: &str) -> std::io::Result<()> {
        fs::write(self.folder.path().join(format!("scripts/{script}.rs")), source)
    }

    pub fn play_until(&mut self, is_loaded: impl Fn(&Self) -> bool) -> anyhow::Result<()> {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !is_loaded(self) {
            ensure!(Instant::now() < deadline, "it did not load: {:?}", self.console.take_output());
            std::thread::sleep(Duration::from_millis(1));
            self.console.update(&mut self.game, DT);
        }
        self.console.take_output();
        Ok(())
    }
}
