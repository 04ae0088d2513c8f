//! The guard's patrol: a script that is compiled into the game.

use sideline_prelude::*;

use crate::prelude::*;

const CORNERS: [(Vec2, &str); 4] = [
    (vec2(1.5, 2.0), "North is clear."),
    (vec2(1.5, -2.0), "Mind that turret."),
    (vec2(-2.0, -2.0), "South is clear."),
    (vec2(-2.0, 2.0), "All is well."),
];

#[derive(Default, ScriptState)]
struct Patrol;

impl Script<Game> for Patrol {
    fn init(&mut self, cx: &mut Context<'_, Game>) {
        cx.add_task("quietly", |()| walk_the_round(false));
    }

    async fn run() {
        with_context(|cx: &mut Context<'_, Game>| {
            for quiet in cx.tasks.named("patrol/quietly") {
                cx.tasks.kill(quiet);
            }
        });
        walk_the_round(true).await;
    }
}

async fn walk_the_round(is_loud: bool) {
    let guard = actor("guard");
    forever(0, async |corner: &mut usize| {
        let (point, report) = CORNERS[*corner];
        guard.walk_to(point).await;
        if is_loud { guard.say(report) } else { guard.mutter(report) }.await;
        wait(random()).await;
        *corner = (*corner + 1) % CORNERS.len();
    })
    .await;
}
