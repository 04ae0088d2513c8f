//! A working hour in miniature: lines typed key by key, recalled and tweaked.

use std::thread::sleep;
use std::time::Duration;

use anyhow::ensure;
use fastrand::Rng;
use serde_json::json;

use crate::lines::{LINES, distinct, tweaked};
use crate::subject::{Graph, Subject};
use sideline_harness::times::{FRAME_MS, Times};

const COUNT: usize = 100;

/// From one key to the next, and from the last to Enter: 120 words a minute on average.
const KEY_MS: std::ops::Range<u64> = 60..140;

/// Nobody types all of a long line at that speed; its start is pasted or recalled.
const MOST_KEYS: usize = 24;

pub fn report() -> anyhow::Result<()> {
    let mut random = Rng::with_seed(1);
    let mut subject = Subject::start(Graph::Small)?;
    let mut history: Vec<String> = Vec::new();
    let mut kinds = ["new", "recalled", "tweaked"].map(|name| (name, Times::default()));
    let mut all = Times::default();
    for number in 0..COUNT {
        let earlier = random.choice(&history).cloned();
        let tweak = earlier.as_deref().and_then(|line| tweaked(line, number));
        let (kind, line, keys) = match (random.u8(..10), earlier, tweak) {
            (0..=2, Some(line), _) => (1, line, 1),
            (3..=6, _, Some(line)) => (2, line, 1),
            _ => (
                0,
                LINES.get(history.len()).map_or_else(|| distinct(number), |&line| line.into()),
                MOST_KEYS,
            ),
        };
        for length in line.len().saturating_sub(keys) + 1..=line.len() {
            // As the widget does.
            if !sideline::is_unfinished(&line[..length]) {
                subject.game.send("draft", json!({ "source": line[..length] }));
            }
            sleep(Duration::from_millis(random.u64(KEY_MS)));
        }
        let answer = all.time(|| subject.game.eval(&line));
        ensure!(answer.status == "ok", "`{line}`: {answer}");
        kinds[kind].1.push(Duration::from_secs_f64(all.last() / 1000.0));
        if kind == 0 {
            history.push(line);
        }
        subject.game.send("draft", json!({ "source": "" }));
        sideline_harness::times::pause();
    }

    println!("\n## A working hour in miniature\n");
    println!(
        "| lines | count | median, ms | 95th percentile, ms | within a frame |\n|---|--:|--:|--:|--:|"
    );
    for (name, times) in kinds.iter().chain([&("all", all)]) {
        let (count, median, slow) = (times.len(), times.median(), times.percentile(95));
        println!(
            "| {name} | {count} | {median:.2} | {slow:.2} | {:.0}% |",
            times.percent_within(FRAME_MS)
        );
    }
    Ok(())
}
