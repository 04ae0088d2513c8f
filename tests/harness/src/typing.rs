//! A working hour in miniature: lines typed key by key, recalled and tweaked.

use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use crate::Game;
use crate::times::{Times, pause};

const COUNT: usize = 100;

/// From one key to the next, and from the last to Enter: 120 words a minute on average.
const KEY_MS: std::ops::Range<u64> = 60..140;

/// Nobody types all of a long line at that speed; its start is pasted or recalled.
const MOST_KEYS: usize = 24;

/// Returns the line in a form that no other `number` gives.
pub fn distinct(line: &str, number: usize) -> String {
    format!("{{ let _line_{number} = (); }} {line}")
}

/// Returns the line with another digit in its first float, if it has one.
pub fn tweaked(line: &str, number: usize) -> Option<String> {
    let is_float =
        |three: &[u8]| three[0].is_ascii_digit() && three[1] == b'.' && three[2].is_ascii_digit();
    let (before, after) = line.split_at(line.as_bytes().windows(3).position(is_float)? + 3);
    Some(format!("{before}{}{after}", number + 1))
}

/// Returns the time from Enter to the result, for all lines and for the new ones.
pub fn working_hour(game: &mut Game, lines: &[&str]) -> [Times; 2] {
    let (mut random, mut history) = (Rng::with_seed(1), Vec::<String>::new());
    let [mut all, mut new] = <[Times; 2]>::default();
    for number in 0..COUNT {
        let earlier = random.choice(&history).cloned();
        let tweak = earlier.as_deref().and_then(|line| tweaked(line, number));
        let (line, keys) = match (random.u8(..10), earlier, tweak) {
            (0..=2, Some(line), _) | (3..=6, _, Some(line)) => (line, 1),
            _ => (distinct(lines[history.len() % lines.len()], number), MOST_KEYS),
        };
        for length in line.len() - keys + 1..=line.len() {
            game.send("draft", json!({ "source": line[..length] }));
            sleep(Duration::from_millis(random.u64(KEY_MS)));
        }
        all.time(|| game.value(&line));
        if keys == MOST_KEYS {
            new.push(Duration::from_secs_f64(all.last() / 1000.0));
            history.push(line);
        }
        game.send("draft", json!({ "source": "" }));
        pause();
    }
    [all, new]
}
