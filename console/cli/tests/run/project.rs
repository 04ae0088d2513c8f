//! A copy of one of the games, in a folder with a space and an accent in its path.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

pub use sideline_harness::command::{Running, all_of, with_input};
use sideline_harness::{Game, files, wine};
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Project {
    home: TempDir,
    pub folder: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

impl Project {
    pub fn copy_of(game: &str) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        static AGENT: Once = Once::new();
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let home = tempfile::Builder::new().prefix("é ").tempdir().unwrap();
        let this = Self { folder: home.path().join("my game"), home, _turn };
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/games").join(game);
        files_in(&source).iter().for_each(|(file, text)| this.write(file, text));
        // The agent's build takes longer than a reply may. With no such binary, cargo then stops.
        AGENT.call_once(|| drop(this.sideline(&["run", "--bin", "none"]).output()));
        this
    }

    /// Returns the folder with the crates that cargo has built for the game.
    pub fn crates_folder(&self) -> PathBuf {
        let target = wine::folder().map_or("", |_| wine::TARGET);
        self.folder.join("target").join(target).join("debug/deps")
    }

    pub fn files(&self) -> BTreeMap<PathBuf, String> {
        files_in(&self.folder)
    }

    pub fn write(&self, file: impl AsRef<Path>, text: &str) {
        files::write(&self.folder.join(file), text);
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        files::edit(&self.folder.join(file), old, new);
    }

    /// Returns the `FILE:ROW` of the row that has this text.
    pub fn place_of(&self, file: &str, text: &str) -> String {
        let source = fs::read_to_string(self.folder.join(file)).unwrap();
        format!("{file}:{}", source.lines().position(|row| row.contains(text)).unwrap() + 1)
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.folder).stdin(Stdio::null());
        command.env("SIDELINE_SOCKETS", self.home.path().join("s"));
        command.env("XDG_DATA_HOME", self.home.path().join("data"));
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("run cache"));
        for variable in ["DISPLAY", "WAYLAND_DISPLAY", "CARGO_TARGET_DIR", "RUST_BACKTRACE"] {
            command.env_remove(variable);
        }
        command.envs(wine::folder().map(|_| ("CARGO_BUILD_TARGET", wine::TARGET)));
        command
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        self.command("cargo", arguments)
    }

    pub fn sideline(&self, arguments: &[&str]) -> Command {
        let mut arguments = arguments.to_vec();
        if arguments.first() == Some(&"run")
            && !arguments.contains(&"--portable")
            && std::env::var_os("SIDELINE_TEST_PORTABLE").is_some()
        {
            arguments.insert(1, "--portable");
        }
        self.command(env!("CARGO_BIN_EXE_sideline"), &arguments)
    }

    /// Starts the game frozen, with the protocol on its standard streams.
    pub fn start(&self, arguments: &[&str]) -> Game {
        Game::start(
            self.sideline(&[&["run", "--json", "--quiet"], arguments].concat())
                .stderr(Stdio::inherit()),
        )
    }
}

fn files_in(folder: &Path) -> BTreeMap<PathBuf, String> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|it| it.file_name() != "target");
    let files = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    files
        .map(|it| (it.strip_prefix(folder).unwrap().into(), fs::read_to_string(it).unwrap()))
        .collect()
}
