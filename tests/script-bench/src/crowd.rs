//! The script whose tasks are measured. It is only ever loaded hot.

use sideline_demo_game::prelude::*;
use sideline_prelude::*;

#[derive(Default, ScriptState)]
struct Crowd;

impl Script<Game> for Crowd {
    fn init(&mut self, cx: &mut Context<Game>) {
        cx.add_task("sleep", |()| wait(1e6));
        cx.add_task("count", |()| count());
        cx.add_task("count_with_checkpoints", |()| count_with_checkpoints());
        cx.add_task("wander", |()| wander());
    }
}

async fn count() {
    let mut frames = 0u32;
    while frames < u32::MAX {
        frames += 1;
        next_frame().await;
    }
}

async fn count_with_checkpoints() {
    forever(0u32, async |frames| {
        *frames += 1;
        next_frame().await;
    })
    .await;
}

async fn wander() {
    forever(0u32, async |rounds| {
        *rounds += 1;
        wait(1.0 + 4.0 * random()).await;
        with_game(|game: &mut Game| game.score += 1);
        tween(|game: &mut Game| &mut game.render.exposure, random(), 0.1).await;
    })
    .await;
}
