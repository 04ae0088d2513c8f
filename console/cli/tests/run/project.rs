//! A copy of one of the games, in a folder with a space and an accent in its path.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use sideline_harness::{Game, files};
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Project {
    home: TempDir,
    pub folder: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

/// Killed when dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// Standard output, and then standard error.
pub fn all_of(ended: &Output) -> String {
    String::from_utf8_lossy(&[&*ended.stdout, &ended.stderr].concat()).into()
}

pub fn with_input(command: &mut Command, input: &str) -> Output {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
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
        command
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        self.command("cargo", arguments)
    }

    pub fn sideline(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_sideline"), arguments)
    }

    /// Starts the game frozen, with the protocol on its standard streams.
    pub fn start(&self, arguments: &[&str]) -> Game {
        Game::start(
            self.sideline(&["run", "--json", "--quiet"]).args(arguments).stderr(Stdio::inherit()),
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
