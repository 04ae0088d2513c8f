//! From Enter to the result. The sides take turns on each line, so that all meet the same machine.

use crate::evcxr::Evcxr;
use crate::lines::LINES;
use crate::plain::PlainRustc;
use crate::subject::{Graph, Subject};
use sideline_harness::times::{Times, pause};
use sideline_harness::typing::tweaked;

#[derive(Default)]
struct Sides {
    plain: Times,
    check: Times,
    evcxr: Times,
    new: Times,
    drafted: Times,
    tweaked: Times,
    again: Times,
    restarted: Times,
}

pub fn report(graph: Graph, prints_each: bool) -> anyhow::Result<()> {
    let (title, rounds) = match graph {
        Graph::Small | Graph::Army => ("The demo", 3),
        Graph::Large => ("A state crate that depends on eframe", 1),
    };
    println!("\n## {title}: {} lines, {rounds}×\n", LINES.len());
    let sides = measure(graph, rounds, prints_each)?;

    println!(
        "| | median, ms | 95th percentile, ms | times as fast as plain rustc |\n|---|--:|--:|--:|"
    );
    for (name, times) in [
        ("plain `rustc --crate-type cdylib`", &sides.plain),
        ("`rustc --emit=metadata`", &sides.check),
        ("evcxr", &sides.evcxr),
        ("a never-seen line", &sides.new),
        ("Enter 300 ms after the last key", &sides.drafted),
        ("a changed literal", &sides.tweaked),
        ("the same line again", &sides.again),
        ("the same line after a restart", &sides.restarted),
    ] {
        if !times.is_empty() {
            let (median, slow) = (times.median(), times.percentile(95));
            println!("| {name} | {median:.2} | {slow:.2} | {:.1} |", sides.plain.median() / median);
        }
    }
    println!(
        "\nA never-seen line takes {:.2} times as long as `--emit=metadata`.",
        sides.new.median() / sides.check.median()
    );
    if !sides.evcxr.is_empty() {
        println!("It is {:.1} times as fast as evcxr.", sides.evcxr.median() / sides.new.median());
    } else if graph == Graph::Small {
        println!("evcxr is not on the PATH.");
    }
    Ok(())
}

fn measure(graph: Graph, rounds: usize, prints_each: bool) -> anyhow::Result<Sides> {
    let plain = PlainRustc::new(graph)?;
    let mut evcxr = if graph == Graph::Small { Evcxr::start()? } else { None };
    let mut sides = Sides::default();
    for _ in 0..rounds {
        let mut subject = Subject::start(graph)?;
        for line in LINES {
            plain.write(line)?;
            pause();
            sides.plain.time(|| plain.compile("link"))?;
            pause();
            sides.check.time(|| plain.compile("metadata"))?;
            if let Some(evcxr) = &mut evcxr {
                pause();
                sides.evcxr.time(|| evcxr.run(line))?;
            }
            pause();
            sides.new.time(|| subject.run(line, "compiled"))?;
            pause();
            sides.again.time(|| subject.run(line, "cached"))?;
            if let Some(line) = tweaked(line, 0) {
                pause();
                sides.tweaked.time(|| subject.run(&line, "patched"))?;
            }
            let drafted = format!("(); {line}");
            subject.game.send("draft", serde_json::json!({ "source": drafted }));
            std::thread::sleep(std::time::Duration::from_millis(300));
            sides.drafted.time(|| subject.run(&drafted, "cached"))?;
            if prints_each {
                let (plain, check, new) =
                    (sides.plain.last(), sides.check.last(), sides.new.last());
                println!("    plain {plain:6.1}  metadata {check:5.1}  new {new:5.1}  {line}");
            }
        }
        let mut subject = subject.restart()?;
        for line in LINES {
            pause();
            sides.restarted.time(|| subject.run(line, "cached"))?;
        }
    }
    Ok(sides)
}
