//! Runs the lines that `:at` has put into the game's functions.

use crate::agent::agent;

/// Runs `line` unless its pin is paused or gone. It returns the text of its value.
pub fn run_probe(id: u64, line: &mut dyn FnMut() -> String) {
    agent().inspect(|agent| agent.edits().run_probe(id, line));
}

/// Freezes the game at its next frame point.
pub fn freeze() {
    agent().inspect(|agent| agent.edits().freeze());
}
