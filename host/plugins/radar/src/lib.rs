//! An overlay that marks the dangers around the player. `:radar METRES` sets its range.

mod overlay;

use sideline_demo_game::prelude::*;
use sideline_prelude::*;

const USUAL_RANGE: f32 = 2.0;
const SWEEP_SPEED: f32 = 2.0;

#[derive(Default, PluginState)]
struct Radar {
    sweep: f32,
}

impl Plugin<Game> for Radar {
    fn init(&mut self, cx: &mut Context<Game>) {
        cx.add_command("radar", "Sets the radar's range, in metres.", Self::set_range);
    }

    fn update(&mut self, cx: &mut Context<Game>, dt: f32) {
        self.sweep = (self.sweep + SWEEP_SPEED * dt) % std::f32::consts::TAU;
        let range = range(cx);
        overlay::draw(&cx.game.scene, range, self.sweep, cx.draw);
    }
}

impl Radar {
    fn set_range(&mut self, cx: &mut Context<Game>, metres: &str) -> Result<String, String> {
        if !metres.is_empty() {
            let metres = metres.parse::<f32>().ok().filter(|metres| (0.0..=100.0).contains(metres));
            cx.properties()
                .set("range", &metres.ok_or("write a range from 0 to 100, as in `:radar 4`")?);
        }
        Ok(format!("The radar reaches {} m.", range(cx)))
    }
}

fn range(cx: &mut Context<Game>) -> f32 {
    cx.properties().get("range").unwrap_or(USUAL_RANGE)
}
