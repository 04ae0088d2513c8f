//! The `sideline` command, for the benchmarks.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};

/// The root of the repository.
pub const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Builds `sideline` as it would be installed, and returns its path.
pub fn build_command() -> PathBuf {
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--package=sideline-cli"]).current_dir(CHECKOUT);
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
