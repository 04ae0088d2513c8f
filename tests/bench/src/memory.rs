//! What a loaded line costs for the rest of the game's life.

use sideline_harness::processes::resident_kb;

use crate::lines::{LINES, distinct};
use crate::subject::{Graph, Subject};

pub fn report() -> anyhow::Result<()> {
    let (warm_up, count) = (LINES.len(), LINES.len() * 10);
    let mut subject = Subject::start(Graph::Small)?;
    let mut before = 0;
    for number in 0..warm_up + count {
        if number == warm_up {
            before = resident_kb(subject.game.id());
        }
        subject.run(&distinct(number), "compiled")?;
    }
    let each = resident_kb(subject.game.id()).saturating_sub(before) as f64 / count as f64;
    println!(
        "\n## Memory\n\nOver {count} lines, the game's resident memory grew by {each:.0} kB a line."
    );
    Ok(())
}
