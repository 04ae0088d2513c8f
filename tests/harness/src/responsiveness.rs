//! Measures how soon a game answers lines and completions, and prints a table in Markdown.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, sleep};
use std::time::Duration;

use serde_json::json;

use crate::Game;
use crate::processes::peak_kb;
use crate::times::{FRAME_MS, Times, pause};
use crate::typing::{distinct, working_hour};

/// How often the game is started with an empty cache.
const STARTS: usize = 3;

/// How long a person takes from the game's first frame to the first key.
pub const BEFORE_FIRST_KEY: Duration = Duration::from_secs(2);

/// How long the first run lasts, so that the second finds what it has read.
const FIRST_RUN: Duration = Duration::from_secs(15);

/// A game, and what is typed at it.
pub struct Subject<'a> {
    /// The title of its table.
    pub name: &'a str,
    /// Starts the game with its cache and its data in this folder.
    pub start: &'a dyn Fn(&Path) -> Game,
    /// The lines of a working hour. The first changes the game.
    pub lines: &'a [&'a str],
    /// The lines that are compared with a bare check.
    pub checked: &'a [&'a str],
    /// Has rustc check a line, and no more.
    pub check: &'a dyn Fn(&str),
    /// Two texts that end with a dot, each with a member that must be offered. The first has a type of
    /// the game's before the dot, and the second one of a dependency's.
    pub completions: [(&'a str, &'a str); 2],
}

/// The table's parts.
pub const PARTS: [&str; 4] = ["lines", "starts", "hour", "busy"];

/// Returns a test for whether one of `all` is to be measured. If `wanted` names none of them, all are.
pub fn among<'a>(all: &'a [&str], wanted: &'a [String]) -> impl Fn(&str) -> bool + Copy + 'a {
    move |name| wanted.iter().any(|it| it == name) || wanted.iter().all(|it| !all.contains(&&**it))
}

impl Subject<'_> {
    /// Measures those of the [`PARTS`] that it `wants`.
    pub fn report(&self, wants: impl Fn(&str) -> bool) {
        println!("\n### {}\n\n| | ms | compared with, ms | ratio |\n|---|--:|--:|--:|", self.name);
        let measures = [Self::lines, Self::starts, Self::hour, Self::busy];
        for (_, measure) in PARTS.into_iter().zip(measures).filter(|(part, _)| wants(part)) {
            measure(self, tempfile::tempdir().expect("there is a temporary folder").path());
        }
    }

    fn started(&self, folder: &Path) -> Game {
        let mut game = (self.start)(folder);
        assert_eq!(game.step(1).status, "ok");
        sleep(BEFORE_FIRST_KEY);
        game
    }

    fn lines(&self, folder: &Path) {
        let (mut game, [mut new, mut checks]) = (self.started(folder), <[Times; 2]>::default());
        sleep(FIRST_RUN);
        for (number, line) in self.checked.iter().cycle().take(3 * self.checked.len()).enumerate() {
            rest();
            checks.time(|| (self.check)(line));
            rest();
            new.time(|| never_seen(&mut game, line, number));
        }
        row("a never-seen line, against a bare check", &new, &checks);
    }

    fn starts(&self, folder: &Path) {
        let [mut first, mut later, mut lines, mut own, mut in_first_run, mut in_second] =
            <[Times; 6]>::default();
        let [of_game, of_dependency] = self.completions;
        let mut memory = 0;
        for number in 0..STARTS {
            let mut game = self.started(&folder.join(format!("lines {number}")));
            first.time(|| never_seen(&mut game, self.lines[0], 0));
            for (number, line) in self.lines.iter().enumerate().take(9) {
                rest();
                lines.time(|| never_seen(&mut game, line, number + 2));
            }
            rest();
            later.time(|| never_seen(&mut game, self.lines[0], 1));
            drop(game);

            let folder = folder.join(format!("completions {number}"));
            let mut game = self.started(&folder);
            own.time(|| complete(&mut game, of_game));
            rest();
            in_first_run.time(|| complete(&mut game, of_dependency));
            sleep(FIRST_RUN);
            memory = memory.max(peak_kb(game.id()));
            drop(game);
            let mut game = self.started(&folder);
            in_second.time(|| complete(&mut game, of_dependency));
        }
        row("the first line, against a later one", &first, &later);
        row("a first completion on the game's type, against a line", &own, &lines);
        row("on a dependency's type, in the very first run", &in_first_run, &lines);
        row("on a dependency's type, in a second run", &in_second, &lines);
        println!("| the most memory in the first run | {} MB | | |", memory / 1000);
    }

    fn hour(&self, folder: &Path) {
        share("a working hour", working_hour(&mut self.started(folder), self.lines));
    }

    fn busy(&self, folder: &Path) {
        let (mut game, is_busy) = (self.started(folder), AtomicBool::new(true));
        thread::scope(|threads| {
            for _ in 0..thread::available_parallelism().map_or(2, usize::from) {
                #[expect(clippy::missing_spin_loop, reason = "the core is to be kept busy")]
                threads.spawn(|| while is_busy.load(Ordering::Relaxed) {});
            }
            let _stop = Stop(&is_busy);
            share("a working hour with busy cores", working_hour(&mut game, self.lines));
            let [mut drafted, mut plain] = <[Times; 2]>::default();
            for (number, line) in self.lines.iter().enumerate() {
                rest();
                plain.time(|| never_seen(&mut game, line, 1000 + number));
                rest();
                let line = distinct(line, 2000 + number);
                game.send("draft", json!({ "source": line }));
                // So the draft has hardly begun, which is the worst case.
                sleep(Duration::from_millis(10));
                drafted.time(|| game.value(&line));
            }
            row("with busy cores, Enter on a draft against none", &drafted, &plain);
        });
    }
}

/// Ends the busy threads, also after a panic.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

fn rest() {
    pause();
    pause();
}

fn never_seen(game: &mut Game, line: &str, number: usize) {
    let answer = game.eval(&distinct(line, number));
    assert_eq!((&*answer.status, &*answer.build), ("ok", "compiled"), "{line}: {answer}");
}

fn complete(game: &mut Game, (text, member): (&str, &str)) {
    let answer = game.call("complete", json!({ "source": text, "cursor": text.len() }));
    assert!(answer.items.iter().any(|item| item.label == member), "{text}: {answer:?}");
}

/// Prints a row of the table.
pub fn row(what: &str, ours: &Times, other: &Times) {
    let (ours, other) = (ours.median(), other.median());
    println!("| {what} | {ours:.1} | {other:.1} | {:.2} |", ours / other);
}

fn share(what: &str, [all, new]: [Times; 2]) {
    let [of_all, of_new] = [&all, &new].map(|times| times.percent_within(FRAME_MS));
    println!(
        "| {what}, within a frame | {of_all:.0}% | {of_new:.0}% of the {} new lines | |",
        new.len()
    );
}
