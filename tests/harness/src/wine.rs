//! Lets the tests drive the builds for Windows, under Wine. `.ci/windows` sets that up.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The target that is run under Wine.
pub const TARGET: &str = "x86_64-pc-windows-msvc";

/// Returns the folder with the builds for Windows, if the tests are to use those.
pub fn folder() -> Option<PathBuf> {
    env::var_os("SIDELINE_TEST_WINE").map(PathBuf::from)
}

/// Returns the command that starts this program of the workspace, or its build for Windows.
pub fn game(native: &str) -> Command {
    let Some(folder) = folder() else { return Command::new(native) };
    let mut wine = Command::new("wine");
    wine.arg(
        folder.join(Path::new(native).file_name().expect("it is a file")).with_extension("exe"),
    );
    wine
}
