//! What the switch at the start of each function costs a game.

use std::fs;
use std::path::Path;

use crate::edits::{body_of, row};
use crate::run::{build_command, copy_game, frames};

/// A game that does nothing but call functions of a few rows, which is where switches cost most.
const CALLING_GAME: &str = r#"#[derive(Clone, Copy)]
struct Ball { x: f32, y: f32, dx: f32, dy: f32 }
impl Ball {
    fn distance(&self, other: &Ball) -> f32 { (self.x - other.x).hypot(self.y - other.y) }
    fn push(&mut self, from: &Ball) {
        if self.distance(from) < 9.0 {
            self.dx += (self.x - from.x).clamp(-0.1, 0.1);
            self.dy += (self.y - from.y).clamp(-0.1, 0.1);
        }
    }
    fn advance(&mut self) {
        (self.x, self.y) = ((self.x + self.dx).rem_euclid(800.0), (self.y + self.dy).rem_euclid(600.0));
    }
}
fn main() {
    let ball = |n: u16| Ball { x: f32::from(n * 4), y: f32::from(n * 3), dx: f32::from(n % 7), dy: 1.0 };
    let (mut balls, mut times) = (Vec::from_iter((0..200).map(ball)), Vec::new());
    while times.len() < 500 {
        let (began, before) = (std::time::Instant::now(), balls.clone());
        for ball in &mut balls {
            before.iter().for_each(|other| ball.push(other));
            ball.advance();
        }
        times.push(began.elapsed());
    }
    times.sort();
    println!("{}", std::hint::black_box((times[times.len() / 2].as_nanos(), balls)).0);
}
"#;

/// Goes at the start of a function. It prints the median time of 250 calls.
const TIMER: &str = r#"
    struct Timer(std::time::Instant);
    impl Drop for Timer {
        fn drop(&mut self) {
            static CALLS: std::sync::Mutex<Vec<[std::time::Instant; 2]>> = std::sync::Mutex::new(Vec::new());
            let (ended, mut calls) = (std::time::Instant::now(), CALLS.lock().unwrap());
            calls.push([self.0, ended]);
            if calls.len() == 250 {
                let mut times = Vec::from_iter(calls.iter().map(|[began, ended]| *ended - *began));
                times.sort();
                println!("{}", times[times.len() / 2].as_nanos());
                std::process::exit(0);
            }
        }
    }
    let _timer = Timer(std::time::Instant::now());
"#;

/// Each game is given by its folder, one of its files, the start of the function that updates it, the
/// profile, and its arguments.
pub fn report(games: &[[String; 5]]) -> anyhow::Result<()> {
    let (sideline, folder) = (build_command()?, tempfile::tempdir()?);
    let commands = [Path::new("cargo"), &sideline];
    println!("\n## The switches\n\n| | `cargo run` | `sideline run` | ratio |\n|---|--:|--:|--:|");
    for (number, [project, file, start, profile, arguments]) in games.iter().enumerate() {
        let copy = folder.path().join(number.to_string());
        copy_game(project.as_ref(), &copy)?;
        let mut text = fs::read_to_string(copy.join(file))?;
        text.insert_str(body_of(start, &text)?, TIMER);
        fs::write(copy.join(file), text)?;
        // The dependencies that the game already has are not built again.
        let target = format!("--target-dir={}/target", fs::canonicalize(project)?.display());
        let options =
            [&target, "--profile", profile, "--"].into_iter().chain(arguments.split_whitespace());
        let [plain, ours] = frames(commands, &copy, &Vec::from_iter(options))?;
        row(&format!("{project}: `{start}` in {profile}"), plain.median(), ours.median());
    }
    let calling = folder.path().join("calling");
    fs::create_dir_all(calling.join("src"))?;
    fs::write(calling.join("src/main.rs"), CALLING_GAME)?;
    fs::write(calling.join("Cargo.toml"), "package = { name = 'calling', edition = '2024' }")?;
    for profile in ["dev", "release"] {
        let [plain, ours] = frames(commands, &calling, &["--profile", profile])?;
        row(&format!("a frame of small calls in {profile}"), plain.median(), ours.median());
    }
    Ok(())
}
