//! Measures lines and relinks in the example, and prints Markdown. Leave the machine idle.

mod lines;
mod relink;
mod window;

use std::process::Command;

/// The arguments choose among `relink`, and the names that [`lines::report`] takes.
fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1));
    if wanted != ["relink"] {
        lines::report(&wanted);
    }
    if wanted.is_empty() || wanted == ["relink"] {
        relink::report();
    }
}

/// Runs `cargo build`, and returns what it printed.
fn build(flags: &[&str]) -> Vec<u8> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.arg("build").args(flags);
    let ended = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().expect("cargo starts");
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    ended.stdout
}
