//! Runs a number of frames without input, so that two builds of the game can be compared.

use std::io::{self, Write};
use std::time::Duration;

use sideline::{Console, Request};
use sideline_demo::play_frame;
use sideline_demo_game::{Game, Input};

use crate::FRAME_SECONDS;
use sideline_terminal::{print_output, print_reply};

pub fn run(mut console: Console<Game>, mut game: Game, frames: u32) -> io::Result<()> {
    let loading = console.submit(Request::Reload);
    loop {
        console.poll(&mut game);
        match loading.try_take() {
            Some(reply) => break print_reply(&reply)?,
            None => std::thread::sleep(Duration::from_millis(2)),
        }
    }
    let mut drawings = Vec::new();
    for _ in 0..frames {
        play_frame(&mut console, &mut game, FRAME_SECONDS, Input::default());
        drawings = console.draw().drain();
        print_output(&console.take_output())?;
    }
    console.shut_down(&mut game);
    print_output(&console.take_output())?;
    let mut stdout = io::stdout().lock();
    game.scene.iter().try_for_each(|object| writeln!(stdout, "{object:?}"))?;
    drawings.iter().try_for_each(|drawing| writeln!(stdout, "{:?}", drawing.figure))
}
