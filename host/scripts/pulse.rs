//! The smallest script. Edit it while the demo runs: the count goes on.

use sideline_demo_game::prelude::*;
use sideline_prelude::*;

#[derive(Default, ScriptState)]
struct Pulse {
    ticks: u32,
}

impl Script<Game> for Pulse {
    fn init(&mut self, _cx: &mut Context<Game>) {
        println!("pulse init");
    }

    #[allow(clippy::manual_is_multiple_of, reason = "this works for any type of count")]
    fn update(&mut self, _cx: &mut Context<Game>, _dt: f32) {
        self.ticks += 1;
        if self.ticks % 60 == 0 {
            println!("pulse tick {}", self.ticks);
        }
    }

    fn destroy(&mut self, _cx: &mut Context<Game>) {
        println!("pulse destroy");
    }
}
