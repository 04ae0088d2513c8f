//! Measures the console against plain rustc and evcxr, all in one run, and prints Markdown.
//! docs/performance.md explains each figure.

mod apart;
mod builds;
mod definitions;
mod edits;
mod evcxr;
mod frames;
mod idle;
mod latency;
mod lines;
mod plain;
mod portable;
mod replay;
mod responsiveness;
mod run;
mod soak;
mod subject;
mod subsecond;
mod switches;
mod undo;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use subject::Graph;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Lines,
    Large,
    Apart,
    Builds,
    Definitions,
    Responsiveness,
    Frames,
    Undo,
    Soak,
    Portable,
    /// Not among the default parts, since it needs a display and real games
    Run,
    /// Not among them either
    Edits,
    /// Nor this one
    Switches,
    /// Nor this one, which also needs xdotool
    Idle,
}

/// Sideline's benchmark. Leave the machine idle while it runs.
#[derive(Parser)]
struct Arguments {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// Also print the times of each line
    #[arg(long)]
    each: bool,
    /// For `responsiveness`: only these of embedded, run, lines, starts, hour and busy
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// For `run`: the folder of a game with a window, whose builds are timed
    #[arg(long, value_name = "DIR")]
    project: Vec<PathBuf>,
    /// For `edits`: the folder of a game, one of its files, and the start of a function there
    #[arg(long, num_args = 3, value_names = ["DIR", "FILE", "TEXT"])]
    function: Vec<String>,
    /// For `switches`: a game, the function that updates it, one that runs in each frame, and how it is run
    #[arg(long, num_args = 6, value_names = ["DIR", "FILE", "UPDATE", "FRAME", "PROFILE", "ARGUMENTS"])]
    update: Vec<String>,
    /// For `edits`: the folders of two versions of a game, whose changes are applied one by one
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"])]
    replay: Vec<PathBuf>,
    /// For `edits`: the `dx` of dioxus-cli 0.7, to time Subsecond on the same bodies
    #[arg(long, value_name = "DX")]
    subsecond: Option<PathBuf>,
    /// Be the game that is measured, with this cache folder
    #[arg(long, hide = true)]
    serve: Option<PathBuf>,
    /// Be that game's compiler
    #[arg(long, hide = true)]
    compile: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let wants = |part| arguments.parts.is_empty() || arguments.parts.contains(&part);
    if let Some(cache) = &arguments.serve {
        let graph = match arguments.parts[..] {
            [Part::Large] => Graph::Large,
            [Part::Undo] => Graph::Army,
            _ => Graph::Small,
        };
        return subject::serve(graph, cache);
    }
    if arguments.compile {
        return subject::compile();
    }
    if wants(Part::Lines) {
        latency::report(Graph::Small, arguments.each)?;
    }
    if wants(Part::Large) {
        latency::report(Graph::Large, arguments.each)?;
    }
    if wants(Part::Apart) {
        apart::report()?;
    }
    if wants(Part::Builds) {
        builds::report()?;
    }
    if wants(Part::Definitions) {
        definitions::report()?;
    }
    if wants(Part::Responsiveness) {
        responsiveness::report(&arguments.only)?;
    }
    if wants(Part::Frames) {
        frames::report()?;
    }
    if wants(Part::Undo) {
        undo::report()?;
    }
    if wants(Part::Soak) {
        soak::report()?;
    }
    if wants(Part::Portable) {
        portable::report()?;
    }
    if arguments.parts.contains(&Part::Run) {
        run::report(&arguments.project)?;
    }
    if arguments.parts.contains(&Part::Switches) {
        switches::report(arguments.update.as_chunks().0)?;
    }
    if arguments.parts.contains(&Part::Idle) {
        idle::report()?;
    }
    if arguments.parts.contains(&Part::Edits) {
        edits::report(arguments.function.as_chunks().0, arguments.subsecond.as_deref())?;
        arguments.replay.as_chunks().0.iter().try_for_each(replay::report)?;
    }
    Ok(())
}
