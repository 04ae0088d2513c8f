//! A long session: what loaded lines cost for the rest of the game's life.

use anyhow::ensure;
use sideline_harness::processes::{mappings, open_files, resident_kb};

use crate::lines::{LINES, distinct};
use crate::plain::PlainRustc;
use crate::subject::{Graph, Subject};
use sideline_harness::times::{Times, pause};

const STOPS: [usize; 2] = [500, 5000];

pub fn report() -> anyhow::Result<()> {
    println!("\n## A long session\n");
    println!(
        "| after line | resident memory, MB | mappings | open files | a never-seen line, median ms | times `--emit=metadata` |\n|---|--:|--:|--:|--:|--:|"
    );
    let plain = PlainRustc::new(Graph::Small)?;
    let mut subject = Subject::start(Graph::Small)?;
    let (mut number, mut resident) = (0, Vec::new());
    for stop in STOPS {
        while number < stop {
            let (line, status) = match number % 10 {
                0 => (format!("no_such_name_{number}"), "compile_error"),
                1 => (format!(r#"panic!("number {number}")"#), "panic"),
                _ => (distinct(number), "ok"),
            };
            let answer = subject.game.eval(&line);
            ensure!(answer.status == status, "`{line}`: {answer}");
            number += 1;
        }
        // So that both stops measure the same work.
        subject.game.value("*self = Default::default(); draw.clear();");
        let (mut times, mut check) = (Times::default(), Times::default());
        for at in 0..LINES.len() * 2 {
            plain.write(LINES[at % LINES.len()])?;
            pause();
            check.time(|| plain.compile("metadata"))?;
            pause();
            times.time(|| subject.run(&distinct(stop * 240 + at), "compiled"))?;
        }
        let id = subject.game.id();
        let (kb, mappings, files) = (resident_kb(id) as f64, mappings(id), open_files(id));
        println!(
            "| {stop} | {:.0} | {mappings} | {files} | {:.1} | {:.2} |",
            kb / 1000.0,
            times.median(),
            times.median() / check.median()
        );
        resident.push(kb);
    }
    // Nine lines in ten are loaded.
    let each = (resident[1] - resident[0]) / ((STOPS[1] - STOPS[0]) as f64 * 0.9);
    println!("\nA loaded line keeps {each:.0} kB.");
    Ok(())
}
