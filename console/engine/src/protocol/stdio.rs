//! Serves the protocol on standard input and output.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Sender};
use std::thread;

use super::message::{Fault, Message};
use super::session::Session;
use crate::Console;

/// Far above the limit on a line, so that a line which is too long still gets its own refusal.
const LONGEST_MESSAGE: u64 = 64 << 20;

enum Event {
    Message(Message),
    BuildFinished,
    EndOfInput,
}

/// Runs a game without a window for an editor or a script: requests come as JSON-RPC on standard
/// input, and replies leave on standard output. Returns at the end of input.
///
/// The game stands still, but for `step` requests: `frame` is called once for each frame that
/// they ask for, and should advance the game by 1/60 s and update the console. Whatever else the
/// process writes to standard output goes to standard error from now on. No folder is watched:
/// plugins are loaded at the start, and after that, plugins and scripts on each `reload` request.
pub fn serve_stdio<State: 'static>(
    console: &mut Console<State>,
    state: &mut State,
    mut frame: impl FnMut(&mut Console<State>, &mut State),
) -> io::Result<()> {
    let (input, mut output) = crate::platform::take_standard_streams()?;
    let (sender, events) = mpsc::channel();
    let for_waker = sender.clone();
    console.set_waker(move || drop(for_waker.send(Event::BuildFinished)));
    console.prompt.reloader.begin(false);
    thread::Builder::new()
        .name("sideline-input".into())
        .spawn(move || read_messages(input, &sender))?;

    let mut session = Session::default();
    let mut has_input = true;
    while has_input || !session.is_idle() {
        match events.recv() {
            Ok(Event::Message(message)) => session.receive(message),
            Ok(Event::BuildFinished) => {}
            Ok(Event::EndOfInput) | Err(_) => has_input = false,
        }
        while let Some(response) = session.next_response(console, state, &mut frame) {
            output.write_all(format!("{response}\n").as_bytes())?;
        }
    }
    Ok(())
}

fn read_messages(input: File, events: &Sender<Event>) {
    let mut input = BufReader::new(input);
    loop {
        let mut row = Vec::new();
        let message = match input.by_ref().take(LONGEST_MESSAGE).read_until(b'\n', &mut row) {
            Ok(0) | Err(_) => break,
            Ok(length) if length as u64 == LONGEST_MESSAGE && !row.ends_with(b"\n") => {
                let _ = input.skip_until(b'\n');
                Message::faulty(Fault::invalid_request("a message is at most 64 MiB"))
            }
            Ok(_) if row.trim_ascii().is_empty() => continue,
            Ok(_) => Message::parse(&row),
        };
        if events.send(Event::Message(message)).is_err() {
            return;
        }
    }
    let _ = events.send(Event::EndOfInput);
}
