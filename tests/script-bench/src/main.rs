//! Measures hot scripts, at the opt-level that it is built with, and prints Markdown.
//! docs/performance.md explains each figure. The arguments `saves`, `updates`, `reloads`, `tasks`
//! and `story` choose parts.

mod dylib;
mod fountain;
mod realms;
#[cfg(feature = "rivals")]
mod rivals;
mod session;
mod supervised;
mod tasks;

use sideline_harness::processes::resident_kb;
use sideline_harness::times::{Times, pause};

use self::dylib::Dylib;
use self::session::{DT, Session};
use self::supervised::Supervised;

const PARTICLES: u32 = 10_000;
const PROFILE: &str = if cfg!(debug_assertions) { "dev" } else { "release" };

fn main() -> anyhow::Result<()> {
    let parts: Vec<String> = std::env::args().skip(1).collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    let mut session = Session::start()?;
    if wants("saves") {
        saves("embedded", || session.save())?;
        let mut game = Supervised::start()?;
        saves("under `sideline run`", || game.save())?;
    }
    if wants("reloads") {
        reloads(&mut session)?;
    }
    if wants("updates") {
        updates(&mut session)?;
    }
    // Before the demo's scripts are there to hear of its visits.
    if wants("story") {
        realms::report(&mut session)?;
    }
    if wants("tasks") {
        tasks::report(&mut session)?;
    }
    Ok(())
}

fn saves(way: &str, mut save: impl FnMut() -> anyhow::Result<u32>) -> anyhow::Result<()> {
    let (dylib, mut hot, mut cargo) = (Dylib::new()?, Times::default(), Times::default());
    for _ in 0..15 {
        pause();
        let version = hot.time(&mut save)?;
        // In release, the optimised build follows meanwhile.
        (0..6).for_each(|_| pause());
        cargo.time(|| dylib.save(version))?;
    }
    let (hot, cargo) = (hot.median(), cargo.median());
    println!("| from a save to the new behaviour, {way} | {hot:.0} ms |");
    println!(
        "| `cargo build` of it as a dynamic library | {cargo:.0} ms, {:.2} times as long |",
        cargo / hot
    );
    Ok(())
}

fn reloads(session: &mut Session) -> anyhow::Result<()> {
    let (mut first, mut middle, mut last) = Default::default();
    let (before, subscribed) =
        (resident_kb(std::process::id()), format!("{:?}", session.console.events()));
    for number in 0..500 {
        let times: &mut Times = match number {
            ..50 => &mut first,
            50..450 => &mut middle,
            _ => &mut last,
        };
        times.time(|| session.save())?;
    }
    let kept = resident_kb(std::process::id()).saturating_sub(before) / 500;
    let count = |events: &str| events.replace(|c: char| !c.is_ascii_digit(), "");
    let subscribed_now = format!("{:?}", session.console.events());
    println!(
        "| the first and the last 50 of 500 reloads | {:.0} and {:.0} ms |",
        first.median(),
        last.median()
    );
    println!(
        "| subscriptions before and after them | {} and {} |",
        count(&subscribed),
        count(&subscribed_now)
    );
    println!("| memory kept for each | {kept} kB |");
    Ok(())
}

fn updates(session: &mut Session) -> anyhow::Result<()> {
    let Session { console, game, .. } = session;
    game.score = PARTICLES;
    console.add_scripts(&[("compiled", fountain::DEFINITION)]);
    let (mut hot, mut compiled) = (Times::default(), Times::default());
    for turn in 0..40 {
        let is_hot = turn % 2 == 0;
        console.set_enabled("hot", is_hot);
        console.set_enabled("compiled", !is_hot);
        console.update(game, DT);
        let times = if is_hot { &mut hot } else { &mut compiled };
        (0..25).for_each(|_| times.time(|| console.update(game, DT)));
    }
    let (hot, compiled) = (hot.median() * 1000.0, compiled.median() * 1000.0);
    println!("| an update of 10,000 particles, compiled in | {compiled:.1} µs |");
    println!("| the same, reloaded | {hot:.1} µs, {:.2} times as long |", hot / compiled);
    #[cfg(feature = "rivals")]
    for (name, times) in
        [("Rhai", rivals::rhai(PARTICLES, 50)?), ("Lua 5.4", rivals::lua(PARTICLES, 50)?)]
    {
        let time = times.median() * 1000.0;
        println!(
            "| the same in {name} | {time:.0} µs, {:.0} times the reloaded script's |",
            time / hot
        );
    }
    Ok(())
}
