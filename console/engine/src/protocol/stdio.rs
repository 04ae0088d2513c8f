//! Serves the protocol on standard input and output.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Sender};
use std::thread;

use serde_json::Value;
use sideline_api::runtime::output::{self, Output};

use super::message::{Action, Call, Fault, Message, response};
use crate::Console;
use crate::reply::{Pending, Reply};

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
/// process writes to standard output goes to standard error from now on.
pub fn serve_stdio<State: 'static>(
    console: &mut Console<State>,
    state: &mut State,
    mut frame: impl FnMut(&mut Console<State>, &mut State),
) -> io::Result<()> {
    let (input, output) = crate::platform::take_standard_streams()?;
    let (sender, events) = mpsc::channel();
    let for_waker = sender.clone();
    console.set_waker(move || drop(for_waker.send(Event::BuildFinished)));
    thread::Builder::new()
        .name("sideline-input".into())
        .spawn(move || read_messages(input, &sender))?;

    let mut server = Server { output, exchanges: VecDeque::new(), unsent_output: Vec::new() };
    let mut has_input = true;
    while has_input || !server.exchanges.is_empty() {
        match events.recv() {
            Ok(Event::Message(message)) => server.exchanges.push_back(message.into()),
            Ok(Event::BuildFinished) => {}
            Ok(Event::EndOfInput) | Err(_) => has_input = false,
        }
        server.advance(console, state, &mut frame)?;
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

/// A message on its way to being answered.
struct Exchange {
    not_started: VecDeque<Call>,
    running: Option<(Option<Value>, Pending)>,
    responses: Vec<Value>,
    is_batch: bool,
}

impl From<Message> for Exchange {
    fn from(Message { calls, is_batch }: Message) -> Self {
        Self { not_started: calls.into(), running: None, responses: Vec::new(), is_batch }
    }
}

struct Server {
    output: File,
    exchanges: VecDeque<Exchange>,
    /// What notifications printed. It goes out with the next response.
    unsent_output: Vec<Output>,
}

impl Server {
    /// Does all that can be done without waiting, in the order of the requests.
    fn advance<State: 'static>(
        &mut self,
        console: &mut Console<State>,
        state: &mut State,
        frame: &mut impl FnMut(&mut Console<State>, &mut State),
    ) -> io::Result<()> {
        while let Some(exchange) = self.exchanges.front_mut() {
            console.answer_requests(state);
            let (id, mut outcome) = if let Some((id, pending)) = exchange.running.take() {
                let Some(reply) = pending.try_take() else {
                    exchange.running = Some((id, pending));
                    break;
                };
                (id, Ok(reply))
            } else if let Some(Call { id, action }) = exchange.not_started.pop_front() {
                match action {
                    Ok(Action::Console(request)) => {
                        exchange.running = Some((id, console.submit(request)));
                        continue;
                    }
                    Ok(Action::Step { frames }) => {
                        (0..frames).for_each(|_| frame(console, state));
                        (id, Ok(Reply { output: output::take(), ..Reply::default() }))
                    }
                    Err(fault) => (id, Err(fault)),
                }
            } else {
                self.respond()?;
                continue;
            };
            if let Ok(reply) = &mut outcome {
                self.unsent_output.append(&mut reply.output);
                if id.is_some() {
                    reply.output = std::mem::take(&mut self.unsent_output);
                }
            }
            exchange.responses.extend(id.map(|id| response(id, outcome)));
        }
        Ok(())
    }

    fn respond(&mut self) -> io::Result<()> {
        let Some(Exchange { mut responses, is_batch, .. }) = self.exchanges.pop_front() else {
            return Ok(());
        };
        let message = if is_batch && !responses.is_empty() {
            Some(responses.into())
        } else {
            responses.pop()
        };
        message.map_or(Ok(()), |message| self.output.write_all(format!("{message}\n").as_bytes()))
    }
}
