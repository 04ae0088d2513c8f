//! A prompt on the terminal, with the game playing behind it.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustyline::ExternalPrinter;
use sideline::{Console, Output, Pending, Reply, Request};
use sideline_demo::play_frame;
use sideline_demo_game::{Game, Input};

use crate::{FRAME_SECONDS, editor};

pub enum Event {
    /// The reader waits for the reply.
    Request(Request, Sender<Reply>),
    BuildFinished,
    EndOfInput(io::Result<()>),
}

pub fn run(mut console: Console<Game>) -> anyhow::Result<()> {
    let (sender, events) = mpsc::channel();
    let for_waker = sender.clone();
    console.set_waker(move || drop(for_waker.send(Event::BuildFinished)));
    let is_typed = io::stdin().is_terminal();
    let mut prompt =
        is_typed.then(|| editor::new(sender.clone(), console.history())).transpose()?;
    // It prints above the line that is being typed.
    let mut printer = prompt.as_mut().and_then(|prompt| prompt.create_external_printer().ok());
    thread::spawn(move || {
        sender.send(Event::EndOfInput(match prompt {
            Some(prompt) => editor::read_typed(prompt, &sender),
            None => editor::read_piped(&sender),
        }))
    });

    let mut game = Game::default();
    let mut unanswered: Option<(Pending, Sender<Reply>)> = None;
    let mut next_frame = Instant::now();
    loop {
        match events.recv_timeout(next_frame.saturating_duration_since(Instant::now())) {
            Ok(Event::Request(request, done)) => {
                if let (Request::Eval(line), true) = (&request, is_typed) {
                    console.remember(line);
                }
                unanswered = Some((console.submit(request), done));
            }
            Ok(Event::EndOfInput(result)) => {
                console.shut_down(&mut game);
                return Ok(result.and(print_output(&console.take_output()))?);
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
            let _ = unanswered.take().map(|(_, done)| done.send(reply).is_ok());
        }
        let output = console.take_output();
        match &mut printer {
            Some(printer) if !output.is_empty() => {
                printer.print(output.into_iter().map(|piece| piece.text).collect())?
            }
            _ => print_output(&output)?,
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
