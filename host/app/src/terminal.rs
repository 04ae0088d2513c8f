//! A prompt on the terminal, with the game playing behind it.

use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use sideline::{Console, Output, Pending, Reply, Request};
use sideline_demo::play_frame;
use sideline_demo_game::{Game, Input};

use crate::FRAME_SECONDS;

enum Event {
    /// The reader waits for word that it has been answered.
    Line(String, Sender<()>),
    BuildFinished,
    EndOfInput(io::Result<()>),
}

pub fn run(mut console: Console<Game>) -> io::Result<()> {
    let (sender, events) = mpsc::channel();
    let for_waker = sender.clone();
    console.set_waker(move || drop(for_waker.send(Event::BuildFinished)));
    thread::spawn(move || sender.send(Event::EndOfInput(read_lines(&sender))));

    let mut game = Game::default();
    let mut unanswered: Option<(Pending, Sender<()>)> = None;
    let mut next_frame = Instant::now();
    loop {
        match events.recv_timeout(next_frame.saturating_duration_since(Instant::now())) {
            Ok(Event::Line(line, done)) => {
                unanswered = Some((console.submit(Request::Eval(line)), done))
            }
            Ok(Event::EndOfInput(result)) => {
                console.shut_down(&mut game);
                return result.and(print_output(&console.take_output()));
            }
            Ok(Event::BuildFinished) | Err(_) => {}
        }
        if Instant::now() >= next_frame {
            next_frame = Instant::now() + Duration::from_secs_f32(FRAME_SECONDS);
            play_frame(&mut console, &mut game, FRAME_SECONDS, Input::default());
        } else {
            console.poll(&mut game);
        }
        if let Some(reply) = unanswered.as_ref().and_then(|(pending, _)| pending.try_take()) {
            print_reply(&reply)?;
            unanswered.take().map(|(_, done)| done.send(()));
        }
        print_output(&console.take_output())?;
    }
}

fn read_lines(events: &Sender<Event>) -> io::Result<()> {
    let is_interactive = io::stdin().is_terminal();
    if is_interactive {
        eprintln!("Type Rust and press Enter. :help has lines to try. Ctrl+D ends the game.");
    }
    let mut line = String::new();
    loop {
        if is_interactive {
            eprint!("{} ", if line.is_empty() { "›" } else { "…" });
        }
        let mut row = Vec::new();
        let has_ended = io::stdin().lock().read_until(b'\n', &mut row)? == 0;
        line += &String::from_utf8_lossy(&row);
        if has_ended || !sideline::is_unfinished(&line) {
            let (done, answered) = mpsc::channel();
            let _ = events.send(Event::Line(std::mem::take(&mut line).trim_end().to_owned(), done));
            let _ = answered.recv();
        }
        if has_ended {
            return Ok(());
        }
    }
}

pub fn print_output(output: &[Output]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    output.iter().try_for_each(|piece| stdout.write_all(piece.text.as_bytes()))?;
    stdout.flush()
}

pub fn print_reply(reply: &Reply) -> io::Result<()> {
    print_output(&reply.output)?;
    if reply.output.last().is_some_and(|last| !last.text.ends_with('\n')) {
        writeln!(io::stdout())?;
    }
    for diagnostic in &reply.diagnostics {
        writeln!(io::stderr(), "{}", diagnostic.rendered)?;
    }
    match (&reply.value, reply.unexplained()) {
        (Some(value), _) => writeln!(io::stdout(), "{value}"),
        (_, Some(message)) => {
            writeln!(io::stderr(), "error: {message}")
        }
        _ => Ok(()),
    }
}
