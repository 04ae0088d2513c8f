//! The cutscene after the fight. `story.jump_to("feast")?` plays it at any time.

use sideline_demo_game::prelude::*;
use sideline_prelude::*;

#[derive(Default, ScriptState)]
struct Feast;

impl Script<Game> for Feast {
    fn init(&mut self, cx: &mut Context<Game>) {
        cx.events.on("story/update", |cx: &mut Context<Game>, update: &Event<Update>| {
            if update.scene == "feast" && cx.tasks.named("feast").is_empty() {
                cx.tasks.run("feast");
            }
        });
    }

    async fn run() {
        let skipped = until(|game: &Game| game.story.context() != "cutscene");
        (skipped, play()).race().await;
        with_game(|game: &mut Game| game.render.zoom = 1.0);
    }
}

async fn play() {
    until(|game: &Game| game.host.is_idle()).await;
    let (jane, guard) = (actor("jane"), actor("guard"));
    let _lock = lock_all([&jane, &guard]).await;
    let zoom =
        |to| tween(|game: &mut Game| &mut game.render.zoom, to, 1.0).ease(easing::sine_in_out);
    let player = with_game(|game: &mut Game| game.scene["player"].position);

    (jane.walk_to(player + vec2(-1.4, 0.7)), guard.walk_to(player + vec2(-1.4, -0.9))).join().await;
    zoom(1.8).await;
    jane.say("Is it gone?").await;
    guard.say("I never doubted it.").await;
    zoom(1.0).await;
    while with_game(|game: &mut Game| game.story.send(Input::event("end")).is_err()) {
        wait(0.5).await;
    }
}
