//! Someone with a folder, cargo and the command.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

pub use sideline_harness::command::{Running, all_of, with_input};
use sideline_harness::files;
use tempfile::TempDir;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub struct User {
    home: TempDir,
    pub project: PathBuf,
    /// Kept between runs and tests, so that the engine is seldom built.
    pub target: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let ended = command.output().unwrap();
    assert!(ended.status.success(), "{command:?}\n{}", all_of(&ended));
    String::from_utf8(ended.stdout).unwrap()
}

impl User {
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let home = tempfile::Builder::new().prefix("é ").tempdir().unwrap();
        let project = home.path().join("my game");
        fs::create_dir(&project).unwrap();
        Self {
            home,
            project,
            target: Path::new(env!("CARGO_TARGET_TMPDIR")).join("üser target"),
            _turn,
        }
    }

    pub fn with_starter(flags: &[&str]) -> Self {
        let user = Self::new();
        succeeds(user.sideline(&["new", "my game"]).args(flags).current_dir(user.home()));
        user.lock_as_here();
        user
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn lock_as_here(&self) {
        fs::copy(checkout().join("Cargo.lock"), self.project.join("Cargo.lock")).unwrap();
    }

    pub fn write(&self, file: &str, text: &str) {
        files::write(&self.project.join(file), text);
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        files::edit(&self.project.join(file), old, new);
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.project).stdin(Stdio::null());
        for (variable, folder) in
            [("SIDELINE_SOCKETS", "s"), ("XDG_CACHE_HOME", "cache"), ("XDG_DATA_HOME", "data")]
        {
            command.env(variable, self.home().join(folder));
        }
        command.env("CARGO_TARGET_DIR", &self.target).env("CARGO_PROFILE_DEV_DEBUG", "false");
        command
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO"), arguments)
    }

    pub fn sideline(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_sideline"), arguments)
    }

    /// Returns once the game has printed its first row.
    pub fn start(&self, command: &mut Command) -> Running {
        let mut game = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut rows = BufReader::new(game.0.stdout.take().unwrap()).lines();
        assert!(rows.any(|row| row.unwrap().contains("Running")), "{command:?}");
        std::thread::spawn(move || rows.count());
        game
    }

    pub fn run(&self) -> Running {
        self.start(&mut self.cargo(&["run", "--quiet", "--offline"]))
    }

    #[track_caller]
    pub fn eval(&self, line: &str) -> String {
        succeeds(&mut self.sideline(&["eval", line])).trim_end().into()
    }

    pub fn pipe(&self, arguments: &[&str], input: &str) -> Output {
        with_input(&mut self.sideline(arguments), input)
    }
}
