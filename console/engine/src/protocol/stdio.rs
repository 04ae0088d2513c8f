//! Serves the protocol on standard input and output.

use std::io::{self, BufReader, Write};
use std::sync::mpsc;
use std::thread;

use sideline_api::runtime::output::{self, Output};

use super::{Fault, Host, Message, Session, next_message};
use crate::user::User;
use crate::{Console, Pending, Request};

/// Far above the limit on a line, so that a line which is too long still gets its own refusal.
const MOST_MEBIBYTES: u64 = 64;

enum Event {
    Message(Message),
    Woken,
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
    frame: impl FnMut(&mut Console<State>, &mut State),
) -> io::Result<()> {
    let (input, mut output) = crate::platform::take_standard_streams()?;
    let (sender, events) = mpsc::channel();
    let for_waker = sender.clone();
    console.set_waker(move || drop(for_waker.send(Event::Woken)));
    console.prompt.reloader.begin(false);
    let interrupter = console.interrupter();
    thread::Builder::new().name("sideline-input".into()).spawn(move || {
        let mut input = BufReader::new(input);
        let messages =
            std::iter::from_fn(|| next_message(&mut input, MOST_MEBIBYTES, &interrupter));
        messages
            .map(Event::Message)
            .chain([Event::EndOfInput])
            .all(|event| sender.send(event).is_ok())
    })?;

    let (mut session, mut game) = (Session::default(), StillGame { console, state, frame });
    let mut has_input = true;
    while has_input || session.backlog() > 0 {
        match events.recv() {
            Ok(Event::Message(message)) => session.receive(message),
            Ok(Event::Woken) => game.settle(),
            Ok(Event::EndOfInput) | Err(_) => has_input = false,
        }
        while let Some(response) = session.next_response(&mut game) {
            output.write_all(format!("{response}\n").as_bytes())?;
        }
    }
    Ok(())
}

struct StillGame<'a, State, Frame> {
    console: &'a mut Console<State>,
    state: &'a mut State,
    frame: Frame,
}

impl<State: 'static, Frame> Host for StillGame<'_, State, Frame>
where
    Frame: FnMut(&mut Console<State>, &mut State),
{
    /// Plugins are loaded before the first reply.
    fn may_begin(&mut self) -> bool {
        !self.console.prompt.reloader.is_starting()
    }

    fn submit(&mut self, request: Request) -> Pending {
        self.console.prompt.submit_for_client(request)
    }

    fn settle(&mut self) {
        self.console.poll(self.state);
    }

    fn step(&mut self, frames: u32) -> Result<(), Fault> {
        (0..frames).for_each(|_| (self.frame)(self.console, self.state));
        Ok(())
    }

    fn take_output(&mut self) -> Vec<Output> {
        output::take()
    }

    fn user(&mut self) -> &mut User {
        &mut self.console.prompt.user
    }
}
