//! Plays a few frames with a script. On wasm32, std panics if asked for a clock or a thread.

use sideline_prelude::*;

#[derive(Default, sideline::Expose)]
struct Game {
    pub frames: u32,
}

#[derive(Default, ScriptState)]
struct Counter;

impl Script<Game> for Counter {
    fn update(&mut self, cx: &mut Context<'_, Game>, _: f32) {
        cx.game.frames += 1;
    }
}

fn main() {
    let (mut game, mut console) = (Game::default(), sideline::console!(Game));
    let _view = sideline_egui::ConsoleView::default();
    console.add_scripts(&[("counter", DEFINITION)]);
    console.set_enabled("counter", true);
    for _ in 0..10 {
        console.update(&mut game, 0.1);
    }
    console.shut_down(&mut game);
    assert_eq!(game.frames, 10);
}
