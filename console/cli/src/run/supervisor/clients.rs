//! Serves the protocol: on a listed socket, and with `--json` on standard input and output.

use std::io::{self, Write};
use std::sync::mpsc::Sender;
use std::thread;

use sideline::attach::RunningGame;
use sideline::{Output, Pending, Request};
use sideline_api::runtime::output::Tap;
use sideline_runtime::live::attach::{Card, Server};
use sideline_runtime::live::relay::{
    self, Fault, Host, MOST_PIPED_MEBIBYTES, Message, RequestQueue, Standing, Waker, next_message,
};

use super::{Event, Relay, Wiring};
use crate::run::build::Game;

pub struct Clients {
    server: Server,
    script: Option<Script>,
}

/// The client on standard input and output.
struct Script {
    requests: RequestQueue,
    tap: Tap,
    has_input: bool,
}

impl Clients {
    pub fn start(game: &Game, is_scripted: bool, events: &Sender<Event>) -> io::Result<Self> {
        let (waker, [for_waker, for_interrupter, for_input]) =
            (Waker::default(), [(); 3].map(|()| events.clone()));
        waker.set(Box::new(move || _ = for_waker.send(Event::Woken)));
        let interrupter = relay::interrupter(move || _ = for_interrupter.send(Event::Interrupt));
        let (executable, arguments) = (game.plan.executable(), game.plan.arguments.clone());
        let card = Card { executable, arguments, package: game.built.manifest_folder.clone() };
        let server = Server::start(card, waker, interrupter.clone())?;
        if is_scripted {
            thread::spawn(move || {
                let mut input = io::stdin().lock();
                let next = || next_message(&mut input, MOST_PIPED_MEBIBYTES, &interrupter);
                let mut messages = std::iter::from_fn(next).map(Some).chain([None]);
                messages.all(|message| for_input.send(Event::Input(message)).is_ok())
            });
        }
        let script =
            || Script { requests: RequestQueue::default(), tap: Tap::open(), has_input: true };
        Ok(Self { server, script: is_scripted.then(script) })
    }

    pub fn listing(&self) -> RunningGame {
        self.server.listed().expect("it was started with a card").clone()
    }

    pub fn receive(&mut self, message: Option<Message>) {
        match (&mut self.script, message) {
            (Some(script), Some(message)) => script.requests.receive(message),
            (Some(script), None) => script.has_input = false,
            (None, _) => {}
        }
    }

    /// Answers what can be answered. Returns false when a script has had its last reply.
    pub fn serve(&mut self, relay: &mut Relay) -> io::Result<bool> {
        self.server.clients().retain_mut(|(client, tap)| client.serve(&mut Turn { relay, tap }));
        let Some(Script { requests, tap, has_input }) = &mut self.script else { return Ok(true) };
        while let Some(response) = requests.next_response(&mut Turn { relay, tap }) {
            io::stdout().write_all(format!("{response}\n").as_bytes())?;
        }
        Ok(*has_input || requests.backlog() > 0)
    }
}

struct Turn<'a> {
    relay: &'a mut Relay,
    tap: &'a Tap,
}

impl Host for Turn<'_> {
    fn may_begin(&mut self) -> bool {
        true
    }

    fn submit(&mut self, request: Request) -> Pending {
        self.relay.submit(request)
    }

    fn settle(&mut self) {}

    fn step(&mut self, frames: u32) -> Result<Option<Pending>, Fault> {
        Ok(Some(self.relay.submit(Request::Eval(format!(":step {frames}")))))
    }

    fn take_output(&mut self) -> Vec<Output> {
        self.tap.take()
    }

    fn standing(&mut self, wants_history: bool) -> Standing {
        self.relay.poll(wants_history)
    }

    fn make_plain(&self, output: &mut String) {
        // The colours of the game's own prints are only for the front ends that draw them.
        if self.relay.setup.wiring != Wiring::Protocol && output.contains('\x1b') {
            *output = anstream::adapter::strip_str(output).to_string();
        }
    }

    fn remember(&mut self, line: &str) {
        self.relay.remember(line);
    }
}
