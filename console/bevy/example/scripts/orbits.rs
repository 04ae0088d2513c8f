//! Draws each moon's path. Edit it while the game runs.

use sideline_bevy::prelude::{Transform, With, World};
use sideline_bevy_example::Orbit;
use sideline_prelude::*;

#[derive(Default, ScriptState)]
struct Orbits;

impl Script<World> for Orbits {
    fn update(&mut self, cx: &mut Context<World>, _dt: f32) {
        for moon in cx.game.query_filtered::<&Transform, With<Orbit>>().iter(cx.game) {
            cx.draw.circle(Vec2::ZERO, moon.translation.length()).color(Color::GRAY);
        }
    }
}
