//! A prompt on the terminal, with the game playing behind it.

use std::io;
use std::time::{Duration, Instant};

use sideline::Console;
use sideline_demo::play_frame;
use sideline_demo_game::{Game, Input};
use sideline_terminal::{Terminal, print_output};

use crate::FRAME_SECONDS;

pub fn run(mut console: Console<Game>, mut game: Game) -> io::Result<()> {
    let mut terminal = Terminal::default();
    console.set_waker(terminal.waker());
    terminal.interrupt_on_ctrl_c(console.interrupter())?;
    terminal.start(console.history())?;
    let mut next_frame = Instant::now();
    while terminal.wait(next_frame.saturating_duration_since(Instant::now()), &mut console)? {
        if Instant::now() >= next_frame {
            next_frame = Instant::now() + Duration::from_secs_f32(FRAME_SECONDS);
            play_frame(&mut console, &mut game, FRAME_SECONDS, Input::default());
        } else {
            console.poll(&mut game);
        }
        terminal.show(&mut console)?;
    }
    console.shut_down(&mut game);
    print_output(&console.take_output())
}
