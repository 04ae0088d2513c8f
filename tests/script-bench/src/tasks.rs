//! What tasks cost a frame, and a save.

use std::fs;

use anyhow::{anyhow, ensure};
use sideline_demo_game::{Game, SCRIPTS};
use sideline_harness::times::Times;
use sideline_story::Saves;

use crate::session::{DT, Session};

const MANY: usize = 10_000;
const TURNS: usize = 20;

pub fn report(session: &mut Session) -> anyhow::Result<()> {
    // The other parts leave these scripts running, which would count towards each frame.
    for script in ["hot", "compiled"] {
        session.console.set_enabled(script, false);
    }
    session.write("crowd", include_str!("crowd.rs"))?;
    session.play_until(|session| session.console.tasks().can_run("crowd/sleep"))?;
    resuming(session)?;
    sleeping(session)?;
    saving(session)
}

/// In place of those that there are.
fn start(session: &mut Session, task: &str, count: usize) {
    let tasks = session.console.tasks();
    tasks.named("crowd").into_iter().for_each(|number| _ = tasks.kill(number));
    (0..count).for_each(|_| _ = tasks.run(&format!("crowd/{task}")));
    play(session, 2);
}

fn play(Session { console, game, .. }: &mut Session, frames: u32) {
    (0..frames).for_each(|_| console.update(game, DT));
}

fn check_running(session: &mut Session, count: usize) -> anyhow::Result<()> {
    let running = session.console.tasks().named("crowd").len();
    ensure!(running == count, "{running} of {count} tasks: {:?}", session.console.take_output());
    Ok(())
}

fn sleeping(session: &mut Session) -> anyhow::Result<()> {
    let mut sides = [(100, Times::default()), (MANY, Times::default())];
    for _ in 0..TURNS {
        for (count, times) in &mut sides {
            start(session, "sleep", *count);
            (0..10).for_each(|_| times.time(|| play(session, 1000)));
            check_running(session, *count)?;
        }
    }
    let [few, many] = sides.map(|(_, times)| times.median());
    println!("| the console's frame with 100 sleeping tasks | {few:.2} µs |");
    println!("| with 10,000 | {many:.2} µs, {:.2} times as long |", many / few);
    Ok(())
}

fn resuming(session: &mut Session) -> anyhow::Result<()> {
    const FRAMES: usize = 15;
    #[cfg(feature = "rivals")]
    let coroutines = crate::rivals::Coroutines::new(MANY)?;
    for (task, row) in [
        ("count", "a frame that resumes 10,000 tasks of a script"),
        ("count_with_checkpoints", "the same with a checkpoint at each resume"),
    ] {
        start(session, task, MANY);
        let mut ours = Times::default();
        #[cfg(feature = "rivals")]
        let mut lua = Times::default();
        for _ in 0..TURNS {
            (0..FRAMES).for_each(|_| ours.time(|| play(session, 1)));
            #[cfg(feature = "rivals")]
            (0..FRAMES).try_for_each(|_| lua.time(|| coroutines.resume_each()))?;
        }
        check_running(session, MANY)?;
        println!("| {row} | {:.0} µs |", ours.median() * 1000.0);
        #[cfg(feature = "rivals")]
        println!(
            "| as many Lua 5.4 coroutines through mlua | {:.0} µs, {:.2} times as long |",
            lua.median() * 1000.0,
            lua.median() / ours.median()
        );
    }
    Ok(())
}

fn saving(session: &mut Session) -> anyhow::Result<()> {
    const WANDERERS: usize = 100;
    const MINUTE: u32 = 60 * 60;
    let folder = tempfile::tempdir()?;
    let saves = Saves::new(folder.path());
    session.game = Game::new(&session.console.events(), session.console.tasks());
    session.console.use_entities();
    session.console.add_scripts(SCRIPTS);
    session.console.tasks().run("patrol/quietly");
    start(session, "wander", WANDERERS);

    let mut sides = Vec::new();
    for (name, minutes) in [("1 minute", 1), ("100 minutes", 99)] {
        play(session, minutes * MINUTE);
        let mut cx = session.console.context(&mut session.game);
        let saved = saves.save(&mut cx, name).and_then(|errand| errand.finish(&mut cx));
        let (tasks, _) = saved.and_then(|_| cx.save_tasks()).map_err(|error| anyhow!(error))?;
        let file = fs::metadata(folder.path().join(format!("{name}.save")))?.len();
        sides.push((name, file, tasks.len(), Times::default()));
    }
    for _ in 0..TURNS {
        for (name, .., times) in &mut sides {
            times.time(|| load(session, &saves, name)).map_err(|error| anyhow!(error))?;
            // A task that restarts says so.
            let said = session.console.take_output();
            ensure!(said.is_empty(), "{said:?}");
            check_running(session, WANDERERS)?;
        }
    }
    for (name, file, tasks, times) in &sides {
        let (time, first) = (times.median(), sides[0].3.median());
        println!(
            "| a save after {name}; the tasks in it; its load | {file} bytes; {tasks} bytes; {time:.2} ms, {:.2} times the first |",
            time / first
        );
    }
    start(session, "wander", 0);
    Ok(())
}

/// With the replay.
fn load(
    Session { console, game, .. }: &mut Session,
    saves: &Saves,
    name: &str,
) -> Result<(), String> {
    saves.load::<Game>(name)?.finish(&mut console.context(game))?;
    console.poll(game);
    Ok(())
}
