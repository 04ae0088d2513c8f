//! The messages about scripts and plugins: why their files are read, and the results of building
//! them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::library::LibraryId;
use super::reply::{Diagnostic, Status};

/// The root file of a script's crate. A script is compiled from a copy beside this file, whose name
/// no script can have.
pub const SCRIPT_ROOT: &str = "scripts/lib.rs";

/// A user's request about scripts or plugins.
#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    Scan { is_command: bool },
    New { is_plugin: bool, name: String },
}

/// The reason why a [`Batch`] is built.
#[derive(Clone, Serialize, Deserialize)]
pub enum Cause {
    /// The game is starting. If it does not watch its files, only its plugins are built.
    Start {
        watches: bool,
    },
    Saved,
    /// A script that was first built without optimisation now has its optimised build. The batch is empty.
    Optimised {
        quick: LibraryId,
        optimised: LibraryId,
    },
    Asked(Order),
}

/// A problem that keeps a script or plugin from being built.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub status: Status,
    pub message: String,
    pub diagnostics: Vec<Diagnostic>,
}

/// All scripts and plugins, as their files are now.
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    /// Each group is either one script, or plugins that depend on each other, in dependency order.
    pub groups: Vec<Vec<Unit>>,
    /// False if only the plugins were scanned.
    pub has_scripts: bool,
    pub problems: Vec<Problem>,
    /// The warnings of the builds that were made for this batch.
    pub warnings: Vec<Diagnostic>,
    /// Messages from the console itself, rather than from rustc.
    pub remarks: Vec<String>,
    pub elapsed: Duration,
}

/// A script or a plugin.
#[derive(Serialize, Deserialize)]
pub struct Unit {
    pub name: String,
    pub is_plugin: bool,
    pub file: String,
    /// The plugins that it depends on.
    pub needs: Vec<String>,
    /// `None` while it does not compile.
    pub library: Option<LibraryId>,
}

impl Batch {
    /// Adds a problem unless it is already listed, since several scripts can fail for one reason.
    pub fn add(&mut self, problem: Problem) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}

/// Returns the error message of `:new` in a game that has no folder for the new file.
pub fn no_folder(is_plugin: bool) -> String {
    let kind = if is_plugin { "plugins" } else { "scripts" };
    format!("the game names no folder for {kind}; give it one with `Options::{kind}_dir`")
}
