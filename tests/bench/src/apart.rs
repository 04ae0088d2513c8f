//! The compiler inside the game against the compiler in a process of its own, taking turns.

use std::time::Duration;

use sideline_harness::times::{Times, pause};

use crate::lines::LINES;
use crate::subject::{Graph, Subject};
use sideline_harness::typing::tweaked;

const FRAME_MILLISECONDS: f64 = 1000.0 / 60.0;
const PINS: usize = 10;

const WORK: [&str; 5] = [
    "a never-seen line",
    "Enter 300 ms after the last key",
    "a changed literal",
    "the same line again",
    "a frame with 10 pins",
];

pub fn report() -> anyhow::Result<()> {
    let mut subjects = [Subject::start(Graph::Small)?, Subject::start_apart()?];
    let mut sides: [[Times; WORK.len()]; 2] = Default::default();
    for subject in &mut subjects {
        (0..PINS).for_each(|number| _ = subject.game.value(&format!(":watch score + {number}")));
    }
    for line in LINES {
        for (subject, times) in subjects.iter_mut().zip(&mut sides) {
            measure(subject, line, times)?;
        }
    }
    println!("\n## The compiler in another process\n");
    println!(
        "| | inside, median ms | apart, median ms | times as long | apart, 95th percentile, frames |"
    );
    println!("|---|--:|--:|--:|--:|");
    for ((name, inside), apart) in WORK.iter().zip(&sides[0]).zip(&sides[1]) {
        let frames = apart.percentile(95) / FRAME_MILLISECONDS;
        let (inside, apart) = (inside.median(), apart.median());
        println!("| {name} | {inside:.2} | {apart:.2} | {:.2} | {frames:.2} |", apart / inside);
    }
    Ok(())
}

fn measure(
    subject: &mut Subject,
    line: &str,
    times: &mut [Times; WORK.len()],
) -> anyhow::Result<()> {
    let [new, drafted, changed, again, pins] = times;
    pause();
    new.time(|| subject.run(line, "compiled"))?;
    pause();
    again.time(|| subject.run(line, "cached"))?;
    if let Some(line) = tweaked(line, 0) {
        pause();
        changed.time(|| subject.run(&line, "patched"))?;
    }
    let draft = format!("(); {line}");
    subject.game.send("draft", serde_json::json!({ "source": draft }));
    std::thread::sleep(Duration::from_millis(300));
    drafted.time(|| subject.run(&draft, "cached"))?;
    pause();
    pins.time(|| subject.game.step(1));
    Ok(())
}
