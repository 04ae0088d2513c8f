//! The ogre's dance. Change a step and save, or try `:sequence boss jump charge`.

use sideline_demo_game::prelude::*;
use sideline_prelude::*;

const HOME: Vec2 = vec2(3.5, -0.3);
const SKIN: Color = Color::hex(0x7a9a3c);
const SIZE: f32 = 0.7;

#[derive(Default, ScriptState)]
struct Boss;

impl Script<Game> for Boss {
    const GLOBAL: bool = false;

    async fn run() {
        let ogre = this_actor();
        let id = Id::from(ogre.entity());
        let go = |to, seconds| {
            tween(move |game: &mut Game| &mut game.scene[id].position, to, seconds).on(&ogre)
        };
        let tint = |to, seconds| {
            tween(move |game: &mut Game| &mut game.scene[id].color, to, seconds).on(&ogre)
        };
        let swell = |to, seconds| {
            tween(move |game: &mut Game| &mut game.scene[id].radius, to, seconds).on(&ogre)
        };
        let calm_down =
            async || _ = (go(HOME, 0.8), tint(SKIN, 0.3), swell(SIZE, 0.3)).join().await;

        Sequence::new("boss")
            .step("roar", 1, async || {
                calm_down().await;
                (swell(1.1, 0.4).ease(easing::back_out).reflect(), ogre.mutter("WHO WAKES ME?"))
                    .join()
                    .await;
            })
            .loop_point()
            .step("stalk", 2, async || {
                go(HOME + vec2(random() - 0.5, random() * 4.0 - 2.0), 0.9)
                    .ease(easing::sine_in_out)
                    .await;
            })
            .step("flash", 1, async || tint(Color::RED, 0.15).from(SKIN).reflect().repeat(3).await)
            .step("charge", 1, async || {
                let target =
                    with_game(|game: &mut Game| game.scene["player"].position + Vec2::X * 1.3);
                go(target, 0.6).ease(easing::back_in).delay(0.2).await;
                with_game(|game: &mut Game| game.explode(target, 1.2));
                wait(0.5).await;
            })
            .step("retreat", 1, calm_down)
            .on_abort(async || {
                calm_down().await;
                ogre.mutter("Oh. Very well.").await;
            })
            .await;
    }
}
