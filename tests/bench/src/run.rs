//! `sideline run` beside plain `cargo run`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, ensure};
use sideline::attach::{Remote, running_games};
use sideline::{Endpoint, Request, Status};
use sideline_harness::command::{CHECKOUT, Running, build_command};
use sideline_harness::times::{Times, pause};

const ROUNDS: usize = 7;

/// A macroquad game that prints its median frame time, in nanoseconds.
const TIMED_GAME: &str = r#"use macroquad::prelude::*;
#[macroquad::main("Frames")]
async fn main() {
    let (mut times, mut last, count) = (Vec::new(), std::time::Instant::now(), 200);
    while times.len() < 1500 {
        clear_background(BLACK);
        (0..count).for_each(|n| draw_circle(n as f32 * 4.0, 300.0, 9.0, RED));
        next_frame().await;
        times.push(std::mem::replace(&mut last, std::time::Instant::now()).elapsed());
    }
    times.sort();
    println!("{}", times[times.len() / 2].as_nanos());
}
"#;

pub const LINES: [&str; 4] = [
    "{ let step_@ = 1; SCORE += step_@; }",
    "{ let steps_@ = (0..SCORE).count(); steps_@ }",
    "{ let text_@ = format!(\"{}\", SCORE); text_@.len() }",
    "{ let mut all_@ = vec![SCORE, 3, 2]; all_@.sort(); all_@ }",
];

/// `projects` are the folders of games that have a window. They are copied, and not changed.
pub fn report(projects: &[PathBuf]) -> anyhow::Result<()> {
    let (sideline, folder) = (build_command(), tempfile::tempdir()?);
    let timed = folder.path().join("frames");
    fs::create_dir_all(timed.join("src"))?;
    fs::write(timed.join("src/main.rs"), TIMED_GAME)?;
    let manifest =
        "package = { name = 'frames', edition = '2024' }\ndependencies.macroquad = '0.4'";
    fs::write(timed.join("Cargo.toml"), manifest)?;
    // This also builds the agent, which is done once for all projects.
    let frames = frames([Path::new("cargo"), &sideline], &timed)?;

    println!(
        "\n## `sideline run`\n\n| | `cargo run` | `sideline run` | ratio |\n|---|--:|--:|--:|"
    );
    for project in projects {
        starts([Path::new("cargo"), &sideline], project, folder.path())?;
    }
    row("a macroquad frame, ms", frames, 1.0);
    row(
        "a never-seen line, embedded and under `sideline run`, ms",
        lines(&sideline, folder.path())?,
        1.0,
    );
    Ok(())
}

/// Copies a game without its builds.
pub fn copy_game(project: &Path, copy: &Path) -> anyhow::Result<()> {
    fs::create_dir(copy)?;
    let parts = fs::read_dir(project)?.flatten().filter(|entry| entry.file_name() != "target");
    ensure!(
        Command::new("cp").arg("-r").args(parts.map(|it| it.path())).arg(copy).status()?.success()
    );
    Ok(())
}

pub fn row(what: &str, [plain, ours]: [Times; 2], unit: f64) {
    let (plain, ours) = (plain.median() / unit, ours.median() / unit);
    println!("| {what} | {plain:.2} | {ours:.2} | {:.2} |", ours / plain);
}

/// Without a display, the game ends as soon as it has started. That moment is what is timed.
fn starts(commands: [&Path; 2], project: &Path, scratch: &Path) -> anyhow::Result<()> {
    let name = project.file_name().context("a project needs a name")?.display().to_string();
    let copies = [0, 1].map(|side| scratch.join(format!("{name}-{side}")));
    copies.iter().try_for_each(|copy| copy_game(project, copy))?;
    let round = |times: &mut [Times; 2]| {
        (0..2).try_for_each(|side| {
            let mut command = Command::new(commands[side]);
            command
                .arg("run")
                .current_dir(&copies[side])
                .env_remove("DISPLAY")
                .env("RUST_BACKTRACE", "0");
            let said = String::from_utf8(times[side].time(|| command.output())?.stderr)?;
            ensure!(said.contains("Running") && said.contains("panicked"), "{said}");
            Ok(())
        })
    };
    let [mut first, mut edited, mut unchanged] = <[[Times; 2]; 3]>::default();
    round(&mut first)?;
    for edit in 0..ROUNDS {
        for main in copies.iter().map(|copy| copy.join("src/main.rs")) {
            let statement = format!("fn main() {{ std::hint::black_box({edit});");
            fs::write(&main, fs::read_to_string(&main)?.replacen("fn main() {", &statement, 1))?;
        }
        round(&mut edited)?;
        round(&mut unchanged)?;
    }
    for (what, times) in
        [("a first build", first), ("after an edit", edited), ("unchanged", unchanged)]
    {
        row(&format!("{name}: {what}, s"), times, 1000.0);
    }
    Ok(copies.iter().try_for_each(fs::remove_dir_all)?)
}

/// The game prints its median frame time in nanoseconds, and ends.
fn frames(commands: [&Path; 2], project: &Path) -> anyhow::Result<[Times; 2]> {
    let mut times = <[Times; 2]>::default();
    for side in (0..ROUNDS * 2).map(|round| round % 2) {
        let mut command = Command::new(commands[side]);
        let [frame] =
            printed_times(command.args(["run", "--quiet"]).current_dir(project).output()?)?;
        times[side].push(frame);
    }
    Ok(times)
}

/// Reads the times, in nanoseconds, that a game has printed last.
pub fn printed_times<const N: usize>(ended: Output) -> anyhow::Result<[Duration; N]> {
    let [said, printed] = [&ended.stderr, &ended.stdout].map(|it| String::from_utf8_lossy(it));
    let numbers = printed.lines().last().unwrap_or_default().split(' ').flat_map(str::parse);
    let times = Vec::from_iter(numbers.map(Duration::from_nanos)).try_into();
    times.ok().with_context(|| format!("it needs a display: {said}"))
}

/// The game that `sideline new` writes has a console of its own, so one process serves both sides.
fn lines(sideline: &Path, scratch: &Path) -> anyhow::Result<[Times; 2]> {
    let game = scratch.join("starter");
    ensure!(
        Command::new(sideline)
            .arg("new")
            .arg(&game)
            .args(["--path", CHECKOUT])
            .output()?
            .status
            .success()
    );
    fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), game.join("Cargo.lock"))?;
    let main = game.join("src/main.rs");
    fs::write(&main, fs::read_to_string(&main)?.replace("from_millis(16)", "from_millis(1)"))?;
    let mut command = Command::new(sideline);
    command.args(["run", "--quiet", "--console=none"]).current_dir(&game).stdout(Stdio::null());
    let mut running = Running::start(command.env("XDG_DATA_HOME", scratch));
    let mut games = Vec::new();
    while games.len() < 2 {
        ensure!(running.0.try_wait()?.is_none(), "the game has ended");
        thread::sleep(Duration::from_millis(200));
        games = running_games()?.into_iter().filter(|it| it.package == game).collect();
    }
    games.sort_by_key(|it| it.process == running.0.id());
    let mut remotes = [Remote::connect(&games[0], || {})?, Remote::connect(&games[1], || {})?];
    let mut times = <[Times; 2]>::default();
    for round in 0..ROUNDS * LINES.len() {
        for (side, score) in ["score", "game.score"].into_iter().enumerate() {
            let unique = format!("{}_{round}", std::process::id());
            let line = LINES[round % LINES.len()].replace("SCORE", score).replace('@', &unique);
            pause();
            let remote = &mut remotes[side];
            let reply = times[side].time(|| {
                let pending = remote.submit(Request::Eval(line));
                loop {
                    let _ = remote.receive();
                    match pending.try_take() {
                        Some(reply) => return reply,
                        None => thread::sleep(Duration::from_micros(200)),
                    }
                }
            });
            ensure!(reply.status == Status::Ok, "{reply:?}");
        }
    }
    Ok(times)
}
