//! Serves the protocol on standard input and output.

use std::io::{self, BufReader, Write};
use std::sync::mpsc;
use std::thread;

use sideline_api::runtime::output::{self, Output};

use super::Session;
use crate::live::protocol::{
    Fault, Host, MOST_PIPED_MEBIBYTES, Message, RequestQueue, Standing, next_message,
};
use crate::types::reply::{Pending, Request};

enum Event {
    Message(Message),
    Woken,
    EndOfInput,
}

/// The functions through which the server uses a `Game`, which holds a console and the state.
pub struct Controls<State, Game> {
    pub session: fn(&mut Game) -> &mut Session<State>,
    pub poll: fn(&mut Game),
    pub frame: fn(&mut Game),
}

pub fn serve_stdio<State: 'static, Game>(
    game: &mut Game,
    controls: Controls<State, Game>,
) -> io::Result<()> {
    let (input, mut output) = crate::live::system::take_standard_streams()?;
    let (sender, events) = mpsc::channel();
    let for_waker = sender.clone();
    let session = (controls.session)(game);
    session.set_waker(Box::new(move || drop(for_waker.send(Event::Woken))));
    session.reloader.begin(false, &session.runner.link);
    let interrupter = session.interrupter();
    thread::Builder::new().name("sideline-input".into()).spawn(move || {
        let mut input = BufReader::new(input);
        let messages =
            std::iter::from_fn(|| next_message(&mut input, MOST_PIPED_MEBIBYTES, &interrupter));
        messages
            .map(Event::Message)
            .chain([Event::EndOfInput])
            .all(|event| sender.send(event).is_ok())
    })?;

    let (mut requests, mut game) = (RequestQueue::default(), StillGame { game, controls });
    let mut has_input = true;
    while has_input || requests.backlog() > 0 {
        match events.recv() {
            Ok(Event::Message(message)) => requests.receive(message),
            Ok(Event::Woken) => game.settle(),
            Ok(Event::EndOfInput) | Err(_) => has_input = false,
        }
        while let Some(response) = requests.next_response(&mut game) {
            output.write_all(format!("{response}\n").as_bytes())?;
        }
    }
    Ok(())
}

struct StillGame<'a, State, Game> {
    game: &'a mut Game,
    controls: Controls<State, Game>,
}

impl<State, Game> StillGame<'_, State, Game> {
    fn session(&mut self) -> &mut Session<State> {
        (self.controls.session)(self.game)
    }
}

impl<State: 'static, Game> Host for StillGame<'_, State, Game> {
    /// Requests wait until the plugins have been loaded.
    fn may_begin(&mut self) -> bool {
        !self.session().reloader.is_starting()
    }

    fn submit(&mut self, request: Request) -> Pending {
        self.session().submit_for_client(0, request)
    }

    fn settle(&mut self) {
        (self.controls.poll)(self.game);
    }

    fn step(&mut self, frames: u32) -> Result<Option<Pending>, Fault> {
        (0..frames).for_each(|_| (self.controls.frame)(self.game));
        Ok(None)
    }

    fn take_output(&mut self) -> Vec<Output> {
        output::take()
    }

    fn standing(&mut self, wants_history: bool) -> Standing {
        self.session().standing(wants_history)
    }

    fn remember(&mut self, line: &str) {
        self.session().remember(line);
    }
}
