//! Measures lines and relinks in the example, and prints Markdown. Leave the machine idle.

mod lines;
mod relink;

use std::process::Command;

fn main() {
    lines::report();
    relink::report();
}

/// Builds the example, and returns what cargo printed.
fn build(flags: &[&str]) -> Vec<u8> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--package=sideline-bevy-example"]).args(flags);
    let ended = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().expect("cargo starts");
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    ended.stdout
}
