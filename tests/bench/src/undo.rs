//! Whether undo and the inspector cost more when the state is large.

use anyhow::ensure;
use serde_json::json;
use sideline_harness::Game;
use sideline_harness::processes::resident_kb;
use sideline_harness::times::Times;

use crate::subject::{Graph, Subject};

const ROUNDS: usize = 51;

/// They make states of 10 KB and 100 MB.
const UNITS: [usize; 2] = [100, 1_000_000];

const LINES: [(&str, &str); 4] = [
    ("a line that reads", "ranks.first_health()"),
    ("an assignment to one element", "ranks.units[50].health += 1.0;"),
    ("a `push`", "ranks.units.push(Unit::default());"),
    ("a method of the whole state", "ranks.cheer();"),
];

pub fn report() -> anyhow::Result<()> {
    let mut subjects = [Subject::start(Graph::Army)?, Subject::start(Graph::Army)?];
    for (subject, units) in subjects.iter_mut().zip(UNITS) {
        subject.game.value(&format!("ranks.units = vec![Unit {{ health: 1.0, orders: [1; 24] }}; {units}]; ranks.units.reserve(999);"));
    }
    println!(
        "\n## Undo and the inspector\n\n| | 10 KB, ms | 100 MB, ms | ratio | memory added, KiB |\n|---|--:|--:|--:|--:|"
    );
    for (what, line) in LINES {
        compare(what, &mut subjects, &|game, _| run(game, line))?;
    }
    compare("`:undo`", &mut subjects, &|game, _| run(game, ":undo"))?;
    compare("50 rows at the end of the list", &mut subjects, &|game, units| {
        game.send("inspect", json!({ "open": [[0], [0, 0]], "first": units - 50, "count": 50 }));
        ensure!(game.receive()["result"]["listing"]["nodes"][49]["type_name"] == "Unit");
        Ok(())
    })
}

fn run(game: &mut Game, line: &str) -> anyhow::Result<()> {
    let answer = game.eval(line);
    ensure!(answer.status == "ok", "{line}: {answer}");
    Ok(())
}

fn compare(
    what: &str,
    subjects: &mut [Subject; 2],
    work: &dyn Fn(&mut Game, usize) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (mut times, mut added) = (<[Times; 2]>::default(), 0);
    for ((Subject { game, .. }, times), units) in subjects.iter_mut().zip(&mut times).zip(UNITS) {
        work(game, units)?;
        let before = resident_kb(game.id());
        (0..ROUNDS).try_for_each(|_| times.time(|| work(game, units)))?;
        added = resident_kb(game.id()).saturating_sub(before);
    }
    let [small, large] = times.map(|it| it.median());
    println!("| {what} | {small:.2} | {large:.2} | {:.2} | {added} |", large / small);
    Ok(())
}
