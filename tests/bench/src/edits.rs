//! Edits of a running game, beside the builds that cargo would need for them.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use sideline_harness::Game;
use sideline_harness::command::build_command;
use sideline_harness::processes::{children, resident_kb};
use sideline_harness::times::{Times, pause};

use crate::run::copy_game;
use crate::subsecond;

pub const ROUNDS: usize = 7;

/// How many edits of a body each game is given, and how many are compared at each end.
const LONG_RUN: usize = 500;
const ENDS: usize = 50;

/// A file that is edited again and again, each time from its first text.
pub struct Edited<'a> {
    pub file: &'a Path,
    text: String,
    /// The offset just inside the function's body.
    at: usize,
    edits: usize,
}

impl Edited<'_> {
    pub fn change_body(&mut self) -> std::io::Result<()> {
        self.write("")
    }

    fn add_constant(&mut self) -> std::io::Result<()> {
        self.write(&format!("#[allow(dead_code)] const ADDED_{}: u8 = 1;", self.edits))
    }

    fn write(&mut self, item: &str) -> std::io::Result<()> {
        self.edits += 1;
        let (before, after) = self.text.split_at(self.at);
        fs::write(self.file, format!("{before} std::hint::black_box({});{after}{item}", self.edits))
    }
}

/// Each function is given by its game's folder, its file, and the text that it starts with.
pub fn report(functions: &[[String; 3]], dx: Option<&Path>) -> anyhow::Result<()> {
    let (sideline, folder) = (build_command(), tempfile::tempdir()?);
    println!("\n## Editing the game\n\n| | plain | `sideline run` | ratio |\n|---|--:|--:|--:|");
    for (number, function) in functions.iter().enumerate() {
        latencies((&sideline, dx), function, &folder.path().join(number.to_string()))?;
    }
    Ok(())
}

/// Returns the offset just inside the body of the function that starts with this text.
pub fn body_of(start: &str, source: &str) -> anyhow::Result<usize> {
    let at = source.find(start).and_then(|at| Some(at + source[at..].find('{')? + 1));
    at.context("the function is not there")
}

pub fn row(what: &str, plain: f64, ours: f64) {
    println!("| {what}, ms | {plain:.4} | {ours:.4} | {:.3} |", ours / plain);
}

fn latencies(
    (sideline, dx): (&Path, Option<&Path>),
    [project, file, start]: &[String; 3],
    copy: &Path,
) -> anyhow::Result<()> {
    copy_game(project.as_ref(), copy)?;
    let (file, name) = (&copy.join(file), project.rsplit('/').next().unwrap_or(project));
    let text = fs::read_to_string(file)?;
    let mut source = Edited { file, at: body_of(start, &text)?, text, edits: 0 };
    // The dependencies that the game already has are not built again.
    let target = fs::canonicalize(project)?.join("target");
    let command = |program: &Path| {
        let mut command = Command::new(program);
        command.current_dir(copy).env("CARGO_TARGET_DIR", &target).stderr(Stdio::null());
        command
    };
    let cargo = |arguments: &[&str], times: &mut Times| {
        ensure!(times.time(|| command("cargo".as_ref()).args(arguments).status())?.success());
        Ok(())
    };

    // With a linker that does nothing, what is left besides cargo's own time is rustc's.
    const UNLINKED: [&str; 3] = ["rustc", "--", "-Clinker=true"];
    let [mut built, mut unlinked, mut idle, mut bodies, mut wholes] = <[Times; 5]>::default();
    for (arguments, times) in [(&UNLINKED[..], &mut unlinked), (&["build"], &mut built)] {
        cargo(arguments, &mut Times::default())?;
        for _ in 0..ROUNDS {
            if arguments == UNLINKED {
                source.change_body()?
            } else {
                source.add_constant()?
            }
            cargo(arguments, times)?;
        }
    }
    (0..ROUNDS).try_for_each(|_| cargo(&["build"], &mut idle))?;

    ensure!(command(sideline).args(["run", "--json"]).stdin(Stdio::null()).status()?.success());
    let mut game = Game::start(command(sideline).args(["run", "--json"]));
    ensure!(game.step(3).status == "ok");
    // The game is started before any tool, and so has the lowest id.
    let process = children(game.id()).into_iter().min().context("the game has ended")?;
    let memory = || resident_kb(process) as f64;
    let mut apply = |times: &mut Times| {
        let answer = times.time(|| game.reload());
        ensure!(answer.status == "ok" && game.step(1).status == "ok", "{answer}");
        Ok(())
    };
    let before = memory();
    for _ in 0..ROUNDS {
        // After a whole patch, the tools for lines start anew.
        (0..10).for_each(|_| pause());
        source.add_constant()?;
        apply(&mut wholes)?;
    }
    let for_whole = (memory() - before) / ROUNDS as f64;
    source.change_body()?;
    apply(&mut Times::default())?;
    (0..10).for_each(|_| pause());
    let (before, count, mut last) = (memory(), LONG_RUN, Times::default());
    for edit in 0..count {
        source.change_body()?;
        let mut middle = Times::default();
        // The tools for the next edit start meanwhile.
        (0..if edit < ENDS || edit >= count - ENDS { 3 } else { 0 }).for_each(|_| pause());
        apply(if edit < ENDS {
            &mut bodies
        } else if edit < count - ENDS {
            &mut middle
        } else {
            &mut last
        })?;
    }
    let for_body = (memory() - before) / count as f64;

    row(
        &format!("{name}: a body, against rustc alone"),
        unlinked.median() - idle.median(),
        bodies.median(),
    );
    row(&format!("{name}: any other edit, against `cargo build`"), built.median(), wholes.median());
    row(
        &format!("{name}: the first and the last {ENDS} of {LONG_RUN} bodies"),
        bodies.median(),
        last.median(),
    );
    println!(
        "| {name}: memory kept for a body and for another edit, KiB | {for_body:.0} | {for_whole:.0} | |"
    );
    drop(game);

    if let Some(dx) = dx {
        let what = format!("{name}: a body, against Subsecond");
        match subsecond::latencies(dx, (copy, &target), &mut source)? {
            Some(times) => row(&what, times.median(), bodies.median()),
            None => println!("| {what}, ms | its build fails | {:.3} | |", bodies.median()),
        }
    }
    Ok(())
}
