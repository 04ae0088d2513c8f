//! The same edits of a body, applied by Subsecond.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use sideline_harness::times::{Times, pause};

use crate::edits::{Edited, ROUNDS};

/// The game stands still at the start of `main`, as it does when it is frozen, and prints the number of
/// each edit that arrives.
const WAITING: &str = r#"fn main() {
    dioxus_devtools::connect_subsecond();
    let mut last = None;
    while std::hint::black_box(true) {
        let edit = dioxus_devtools::subsecond::call(|| crate::edit_number());
        if last.replace(edit) != Some(edit) { println!("has edit {edit}."); }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }"#;

/// `dx` is the program of dioxus-cli 0.7. `copy` is the game's folder, which is changed for good.
/// Returns `None` if dx cannot build the game or a patch.
pub fn latencies(
    dx: &Path,
    (copy, target): (&Path, &Path),
    source: &mut Edited<'_>,
) -> anyhow::Result<Option<Times>> {
    let mut adding = Command::new("cargo");
    ensure!(
        adding
            .args(["add", "--quiet", "dioxus-devtools@0.7"])
            .current_dir(copy)
            .status()?
            .success()
    );
    let main = copy.join("src/main.rs");
    let original = fs::read_to_string(&main)?;
    let mut edit = |number: usize| {
        source.change_body()?;
        let text = if source.file == main { fs::read_to_string(&main)? } else { original.clone() };
        let text = text.replacen("fn main() {", WAITING, 1);
        fs::write(&main, format!("{text}fn edit_number() -> usize {{ {number} }}"))
    };
    edit(0)?;
    let mut command = Command::new(dx);
    command.args(["serve", "--hot-patch", "--interactive=false", "--addr=127.0.0.1"]);
    command.current_dir(copy).env("CARGO_TARGET_DIR", target).stdin(Stdio::null());
    let mut server = command.stdout(Stdio::piped()).spawn()?;
    let mut rows = BufReader::new(server.stdout.take().context("it is piped")?).lines();
    let mut has_edit = |number: usize| {
        let wanted = format!("has edit {number}.");
        let mut rows = rows.by_ref().map_while(Result::ok);
        rows.find(|row| row.contains(&wanted) || row.contains("Build failed"))
            .is_some_and(|row| row.contains(&wanted))
    };
    let (mut times, mut is_running) = (Times::default(), has_edit(0));
    for number in 1..=ROUNDS {
        (0..10).for_each(|_| pause());
        is_running = is_running && times.time(|| edit(number).is_ok() && has_edit(number));
    }
    Command::new("pkill").args(["-KILL", "-P", &server.id().to_string()]).status()?;
    server.kill()?;
    server.wait()?;
    Ok(is_running.then_some(times))
}
