//! Builds and runs commands.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

/// The root of the repository.
pub const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Builds `sideline` as it would be installed, and returns its path.
pub fn build_command() -> PathBuf {
    build_with(&[])
}

/// Does the same as for a server, which takes a fraction of the time.
pub fn build_command_without_window() -> PathBuf {
    build_with(&["--no-default-features"])
}

fn build_with(options: &[&str]) -> PathBuf {
    let mut build = Command::new(env!("CARGO"));
    build
        .args(["build", "--release", "--package=sideline-cli"])
        .args(options)
        .current_dir(CHECKOUT);
    assert!(build.status().expect("cargo starts").success(), "the command did not build");
    Path::new(CHECKOUT).join("target/release/sideline")
}

/// A process that is killed when this is dropped.
pub struct Running(pub Child);

impl Running {
    /// Starts it.
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().expect("it starts"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// Returns standard output, and then standard error.
pub fn all_of(ended: &Output) -> String {
    String::from_utf8_lossy(&[&*ended.stdout, &ended.stderr].concat()).into()
}

/// Runs a command to its end, with this text as its input.
pub fn with_input(command: &mut Command, input: &str) -> Output {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}
