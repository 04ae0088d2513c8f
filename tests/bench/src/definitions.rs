//! Whether what has been defined slows down the lines that follow.

use sideline_harness::times::{Times, pause};

use crate::lines::LINES;
use crate::subject::{Graph, Subject};

const COUNT: usize = 200;

pub fn report() -> anyhow::Result<()> {
    let (mut fresh, mut full) = (Subject::start(Graph::Small)?, Subject::start(Graph::Small)?);
    for n in 0..COUNT {
        full.game.value(&match n % 5 {
            0 => format!("#[derive(Debug)] struct Loot{n} {{ gold: u32 }}"),
            1 => format!("impl Loot{} {{ fn worth_{n}(&self) -> u32 {{ self.gold }} }}", n - 1),
            2 => format!("fn half_{n}(n: u32) -> u32 {{ n / 2 }}"),
            3 => format!("let loot_{n} = Loot{} {{ gold: half_{}(9) }};", n - 3, n - 1),
            _ => format!("use std::collections::BTreeSet as Set{n};"),
        });
    }
    let (mut before, mut after) = (Times::default(), Times::default());
    for line in LINES {
        for (subject, times) in [(&mut fresh, &mut before), (&mut full, &mut after)] {
            pause();
            times.time(|| subject.run(line, "compiled"))?;
        }
    }
    let (before, after) = (before.median(), after.median());
    println!(
        "\n## Definitions\n\nA never-seen line takes {before:.1} ms in a fresh game, and {after:.1} ms after \
         {COUNT} variables, types, impls, functions and imports: {:.2} times as long.",
        after / before
    );
    Ok(())
}
