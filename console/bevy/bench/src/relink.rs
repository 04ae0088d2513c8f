//! Measures `cargo build` after `main.rs` has been saved, in turn with and without the console.

use std::fs::File;
use std::time::SystemTime;

use sideline_harness::times::Times;

const ROUNDS: usize = 9;
const MAIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../example/src/main.rs");
const EXAMPLE: &str = "--package=sideline-bevy-example";
const SIDES: [&[&str]; 2] = [&[EXAMPLE, "--no-default-features", "--features=window"], &[EXAMPLE]];

pub fn report() {
    SIDES.into_iter().for_each(|flags| drop(crate::build(flags)));
    let mut times = [Times::default(), Times::default()];
    for _ in 0..ROUNDS {
        for (flags, times) in SIDES.into_iter().zip(&mut times) {
            let main = File::options().append(true).open(MAIN).expect("the example is there");
            main.set_modified(SystemTime::now()).expect("it is ours");
            times.time(|| crate::build(flags));
        }
    }
    let [without, with] = times.map(|times| times.median() / 1000.0);
    println!(
        "\nA relink takes {without:.2} s without the console and {with:.2} s with it: {:.2} times as long.",
        with / without
    );
}
