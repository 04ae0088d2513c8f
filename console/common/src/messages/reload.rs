//! Scripts and plugins: why their files are read, and what came of building them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::library::LibraryId;
use super::reply::{Diagnostic, Status};

/// A script is compiled from a copy beside this file, whose name no script can have.
pub const SCRIPT_ROOT: &str = "scripts/lib.rs";

/// What a user has asked for.
#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    Scan { is_command: bool },
    New { is_plugin: bool, name: String },
}

/// Why there is a [`Batch`].
#[derive(Clone, Serialize, Deserialize)]
pub enum Cause {
    /// A game that does not watch its files starts with its plugins alone.
    Start {
        watches: bool,
    },
    Saved,
    Asked(Order),
}

/// What keeps a script or plugin from being built.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub status: Status,
    pub message: String,
    pub diagnostics: Vec<Diagnostic>,
}

/// All scripts and plugins, as their files are now.
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    /// A group is one script, or plugins that depend on each other, in order.
    pub groups: Vec<Vec<Unit>>,
    /// False if only the plugins were looked at.
    pub has_scripts: bool,
    pub problems: Vec<Problem>,
    /// Of what was built for this batch.
    pub warnings: Vec<Diagnostic>,
    /// Messages of the console's own.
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
    /// Several scripts can fail for one reason, which is reported once.
    pub fn add(&mut self, problem: Problem) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}

/// The answer to `:new` in a game that has no folder for it.
pub fn no_folder(is_plugin: bool) -> String {
    let kind = if is_plugin { "plugins" } else { "scripts" };
    format!("the game names no folder for {kind}; give it one with `Options::{kind}_dir`")
}
