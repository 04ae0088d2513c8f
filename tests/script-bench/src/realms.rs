//! An action in a small realm, and in a large one.

use sideline::Event;
use sideline_demo_game::prelude::{Scene, Turn};
use sideline_harness::times::Times;
use sideline_story::Story;

use crate::session::Session;

const ACTIONS: usize = 1000;

pub fn report(session: &mut Session) -> anyhow::Result<()> {
    let events = session.console.events();
    let start = events.on_hook("story/start", |turn: &mut Event<'_, Turn>| turn.visit("0"));
    let mut chance = fastrand::Rng::with_seed(1);
    let mut realms = Vec::new();
    for size in [1000, 100_000] {
        let story = Story::new(&events, "roam");
        for id in 0..size {
            let scene =
                Scene::new(&id.to_string(), "Somewhere").description("Fields, and more fields.");
            story.add_scene(
                (0..4).fold(scene, |scene, _| scene.connect(&chance.u32(..size).to_string())),
            )?;
        }
        story.start()?;
        realms.push((story, Times::default()));
    }
    start.cancel();
    for _ in 0..40 {
        for (story, times) in &mut realms {
            let mut update = story.update();
            times.time(|| {
                (0..ACTIONS).try_for_each(|_| {
                    let ways: Vec<_> =
                        update.actions().filter(|action| action.leads_to.is_some()).collect();
                    update = story.take(&ways[chance.usize(..ways.len())].id)?;
                    session.console.poll(&mut session.game);
                    anyhow::Ok(())
                })
            })?;
        }
    }
    let [small, large] = [0, 1].map(|at| realms[at].1.median() * 1000.0 / ACTIONS as f64);
    println!("| an action among 1,000 scenes | {small:.1} µs |");
    println!("| among 100,000 | {large:.1} µs, {:.2} times as long |", large / small);
    Ok(())
}
