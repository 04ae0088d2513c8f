//! Aims a turret at the player, and changes what it fires. Try other numbers, and save.

use sideline_demo_game::prelude::*;
use sideline_prelude::*;

use crate::shared::{fan, turn_towards};

const BOLTS: usize = 3;
const SPREAD: f32 = 0.4;
const COLORS: [Color; 2] = [Color::ORANGE, Color::CYAN];
const TURN_SPEED: f32 = 1.5;

#[derive(Default, ScriptState)]
struct Sentry {
    volleys: usize,
    hits: u32,
}

impl Script<Game> for Sentry {
    const GLOBAL: bool = false;

    fn init(&mut self, cx: &mut Context<Game>) {
        cx.on_hook("weapon/fire", Self::decorate);
        cx.on("weapon/hit", Self::count_hit);
    }

    fn update(&mut self, cx: &mut Context<Game>, dt: f32) {
        let (Some(entity), Some(player)) = (cx.entity(), cx.game.scene.get("player")) else {
            return;
        };
        let target = player.position;
        let turret = &mut cx.game.scene[Id::from(entity)];
        let wanted = (target - turret.position).to_angle();
        turret.rotation = turn_towards(turret.rotation, wanted, TURN_SPEED * dt);

        let tally = format!("{} volleys, {} hits", self.volleys, self.hits);
        cx.draw.text(turret.position + Vec2::Y * 0.7, tally).color(Color::YELLOW).channel("sentry");
    }
}

impl Sentry {
    fn decorate(&mut self, volley: &mut Event<Volley>) {
        self.volleys += 1;
        let color = COLORS[self.volleys % COLORS.len()];
        let spread = |shot: Shot| {
            fan(BOLTS, SPREAD).map(move |angle| Shot { angle: shot.angle + angle, color, ..shot })
        };
        volley.shots = volley.shots.iter().copied().flat_map(spread).collect();
    }

    fn count_hit(&mut self, cx: &mut Context<Game>, hit: &Event<Hit>) {
        if cx.game.scene.get("player").is_some_and(|player| player.id == hit.target) {
            self.hits += 1;
            cx.draw.circle(hit.position, 0.25).color(Color::RED).seconds(0.3).channel("sentry");
        }
    }
}
