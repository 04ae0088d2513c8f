//! What the switch at the start of each function costs a game.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};
use std::{fs, thread};

use sideline_harness::command::build_command;

use crate::edits::{body_of, row};
use crate::run::{copy_game, printed_times};

const ROUNDS: usize = 5;

/// How long both games have to start, before they are measured.
const WARM_UP: Duration = Duration::from_secs(6);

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
    let mut balls = Vec::from_iter((0..200).map(ball));
    loop {
        update(std::hint::black_box(&mut balls));
    }
}
fn update(balls: &mut Vec<Ball>) {
    let before = balls.clone();
    for ball in balls {
        before.iter().for_each(|other| ball.push(other));
        ball.advance();
    }
}
"#;

/// Goes at the end of a file. It measures for three seconds from the time in `TIMED_FROM`. Then it prints the
/// median time of an update and the median processor time of a frame, and ends the game.
const TIMER: &str = r#"
mod timer {
    use std::sync::{LazyLock, Mutex};
    use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
    unsafe extern "C" { safe fn clock() -> u64; }
    static FROM: LazyLock<SystemTime> = LazyLock::new(|| {
        UNIX_EPOCH + Duration::from_millis(std::env::var("TIMED_FROM").unwrap().parse().unwrap())
    });
    static FRAMES: Mutex<Vec<Duration>> = Mutex::new(Vec::new());
    static UPDATES: Mutex<Vec<Duration>> = Mutex::new(Vec::new());
    pub struct Update(pub Instant);
    impl Drop for Update {
        fn drop(&mut self) {
            let time = self.0.elapsed();
            UPDATES.lock().unwrap().extend(FROM.elapsed().map(|_| time));
        }
    }
    fn median(mut times: Vec<Duration>) -> u128 {
        times.sort();
        times.get(times.len() / 2).map_or(0, Duration::as_nanos)
    }
    pub fn frame() {
        let Ok(elapsed) = FROM.elapsed() else { return };
        let mut frames = FRAMES.lock().unwrap();
        frames.push(Duration::from_micros(clock()));
        if elapsed > Duration::from_secs(3) {
            let frames = frames.windows(2).map(|pair| pair[1] - pair[0]).collect();
            println!("{} {}", median(UPDATES.lock().unwrap().clone()), median(frames));
            std::process::exit(0);
        }
    }
}
"#;

/// Each game is given by its folder, one of its files, the start of the function there that updates it,
/// that of one which runs once in a frame, the profile, and its arguments.
pub fn report(games: &[[String; 6]]) -> anyhow::Result<()> {
    let (sideline, folder) = (build_command(), tempfile::tempdir()?);
    let calling = folder.path().join("calling");
    fs::create_dir_all(calling.join("src"))?;
    fs::write(calling.join("src/main.rs"), CALLING_GAME)?;
    fs::write(calling.join("Cargo.toml"), "package = { name = 'calling', edition = '2024' }")?;
    let calling = ["dev", "release"].map(|profile| {
        [&*calling.to_string_lossy(), "src/main.rs", "fn update", "fn update", profile, ""]
            .map(String::from)
    });
    println!("\n## The switches\n\n| | `cargo run` | `sideline run` | ratio |\n|---|--:|--:|--:|");
    for (number, game) in games.iter().chain(&calling).enumerate() {
        let [project, file, update, frame, profile, arguments] = game;
        let copy = folder.path().join(number.to_string());
        copy_game(project.as_ref(), &copy)?;
        let mut text = fs::read_to_string(copy.join(file))?;
        text.insert_str(
            body_of(update, &text)?,
            "let _timer = timer::Update(std::time::Instant::now());",
        );
        text.insert_str(body_of(frame, &text)?, "timer::frame();");
        fs::write(copy.join(file), text + TIMER)?;
        // The dependencies that the game already has are not built again.
        let target = format!("--target-dir={}/target", fs::canonicalize(project)?.display());
        let run = |from: Duration, cores: &[&str], program: &Path| {
            let mut command = Command::new("env");
            command
                .arg(format!("TIMED_FROM={}", from.as_millis()))
                .args(cores)
                .arg(program)
                .args(["run", "--quiet", &target, "--profile", profile, "--"]);
            printed_times(command.args(arguments.split_whitespace()).current_dir(&copy).output()?)
        };
        let rounds = side_by_side(&run, &sideline)?;
        for (at, what) in [update, "a frame"].into_iter().enumerate() {
            let mut pairs = Vec::from_iter(
                rounds.iter().map(|round| round.map(|it| it[at].as_secs_f64() * 1000.0)),
            );
            pairs.sort_by(|one, other| (one[1] / one[0]).total_cmp(&(other[1] / other[0])));
            let [plain, ours] = pairs[ROUNDS / 2];
            row(&format!("{project}: {what} in {profile}"), plain, ours);
        }
    }
    Ok(())
}

/// The time of an update, and that of a frame.
type Measured = [Duration; 2];

/// Has the two games share one core. Whatever slows that core down then slows both, which matters because
/// a virtual machine's speed drifts by much more than the switches cost.
fn side_by_side(
    run: &(impl Fn(Duration, &[&str], &Path) -> anyhow::Result<Measured> + Sync),
    sideline: &Path,
) -> anyhow::Result<Vec<[Measured; 2]>> {
    const ONE_CORE: &[&str] = &["taskset", "--cpu-list", "0"];
    let cargo = Path::new("cargo");
    // These two runs do the building.
    [cargo, sideline]
        .into_iter()
        .try_for_each(|program| run(Duration::ZERO, &[], program).map(drop))?;
    let round = |_| {
        let from = UNIX_EPOCH.elapsed()? + WARM_UP;
        thread::scope(|threads| {
            let plain = threads.spawn(|| run(from, ONE_CORE, cargo));
            // Both executables have the same path, so the first must have started.
            thread::sleep(Duration::from_millis(500));
            let ours = run(from, ONE_CORE, sideline)?;
            Ok([plain.join().expect("it does not panic")?, ours])
        })
    };
    (0..ROUNDS).map(round).collect()
}
