//! What an idle console in the game's window costs under `sideline run`, in the game and in the command.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::ensure;
use sideline_harness::command::{CHECKOUT, Running, build_command};
use sideline_harness::processes::{children_named, cpu_time, threads};
use sideline_harness::times::{FRAME_MS, Times};

/// A macroquad game that keeps to 60 frames a second.
const GAME: &str = r#"use macroquad::prelude::*;
#[macroquad::main("Idle")]
async fn main() {
    (0..100).for_each(|number| println!("entry {number}"));
    let mut due = std::time::Instant::now();
    loop {
        clear_background(DARKBLUE);
        draw_circle(400.0, 300.0, 90.0, RED);
        due += std::time::Duration::from_micros(16_667);
        std::thread::sleep(due.saturating_duration_since(std::time::Instant::now()));
        next_frame().await;
    }
}
"#;

const ROUNDS: usize = 7;

/// How long the panel is given to come to rest, and how long it is then measured.
const SPAN: Duration = Duration::from_secs(2);

pub fn report() -> anyhow::Result<()> {
    let (sideline, project) = (build_command(), Path::new(CHECKOUT).join("target/tmp/idle"));
    let manifest = "workspace = {}\npackage = { name = 'idle', edition = '2024' }\ndependencies.macroquad = '0.4'";
    fs::create_dir_all(project.join("src"))?;
    fs::write(project.join("Cargo.toml"), manifest)?;
    fs::write(project.join("src/main.rs"), GAME)?;
    let start = |program: &Path| -> anyhow::Result<Running> {
        let mut command = Command::new(program);
        command.args(["run", "--quiet"]).current_dir(&project).env("XDG_DATA_HOME", &project);
        let running = Running::start(command.stdin(Stdio::null()).stdout(Stdio::null()));
        xdotool(&[
            "search",
            "--sync",
            "--onlyvisible",
            "--name",
            "^Idle$",
            "windowfocus",
            "--sync",
        ])?;
        Ok(running)
    };
    let [mut plain, mut closed, mut open] = <[Work; 3]>::default();
    for _ in 0..ROUNDS {
        plain.measure(&start(Path::new("cargo"))?);
        sleep(SPAN / 4);
        let running = start(&sideline)?;
        closed.measure(&running);
        xdotool(&["key", "F1"])?;
        open.measure(&running);
        drop(running);
        sleep(SPAN / 4);
    }
    println!("\n## An idle console under `sideline run`\n");
    println!("| added to a 60 Hz frame | on the game's thread | on all threads |\n|---|--:|--:|");
    for (name, ours) in [("closed", closed), ("open", open)] {
        let added = |ours: &Times, plain: &Times| (ours.least() - plain.least()) / FRAME_MS * 100.0;
        let (of_game, of_all) =
            (added(&ours.of_game, &plain.of_game), added(&ours.of_all, &plain.of_all));
        println!("| {name} | {of_game:.2}% | {of_all:.2}% |");
    }
    Ok(())
}

/// The processor time in a frame, of the game's thread and of all threads of the game and the command.
#[derive(Default)]
struct Work {
    of_game: Times,
    of_all: Times,
}

impl Work {
    fn measure(&mut self, Running(command): &Running) {
        sleep(SPAN);
        // cargo becomes the game, and `sideline` has it as a child.
        let both = [children_named(command.id(), "idle"), vec![command.id()]].concat();
        let all = Vec::from_iter(both.iter().flat_map(|&process| threads(process)));
        let used = || [cpu_time(both[0]), all.iter().copied().map(cpu_time).sum()];
        let before = used();
        sleep(SPAN);
        for (times, (after, before)) in
            [&mut self.of_game, &mut self.of_all].into_iter().zip(used().into_iter().zip(before))
        {
            times.push(after.saturating_sub(before).div_f64(SPAN.as_secs_f64() * 60.0));
        }
    }
}

fn xdotool(arguments: &[&str]) -> anyhow::Result<()> {
    ensure!(Command::new("xdotool").args(arguments).status()?.success(), "it needs a display");
    Ok(())
}
