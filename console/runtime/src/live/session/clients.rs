//! Serves the attached clients, each for a limited time in every frame.

use std::io;
use std::time::{Duration, Instant};

use sideline_api::runtime::output::{Output, Tap};
use sideline_common::messages::ClientId;

use super::Session;
use crate::live::attach::{Card, Server};
use crate::live::protocol::{Fault, Host, Standing};
use crate::scripts::ScriptHost;
use crate::types::reply::{Pending, Request};

/// Once a client has used this much of a frame, its further requests wait for the next frame.
const TURN: Duration = Duration::from_millis(1);

impl<State: 'static> Session<State> {
    pub fn allow_attaching(&mut self) -> io::Result<()> {
        if self.server.is_none() {
            let game = Card::of_this_process(self.record)?;
            self.server = Some(Server::start(game, self.waker.clone(), self.interrupter())?);
        }
        Ok(())
    }

    pub(super) fn serve_clients(&mut self, state: &mut State, scripts: &mut ScriptHost) {
        let Some(mut server) = self.server.take() else { return };
        server.clients().retain_mut(|(client, tap)| {
            let id = client.id;
            client.serve(&mut Turn { session: self, state, scripts, id, tap, ends: None })
        });
        self.server = Some(server);
    }
}

struct Turn<'a, State> {
    session: &'a mut Session<State>,
    state: &'a mut State,
    scripts: &'a mut ScriptHost,
    id: ClientId,
    tap: &'a Tap,
    /// When the turn ends. `None` until the client has begun a request.
    ends: Option<Instant>,
}

impl<State: 'static> Host for Turn<'_, State> {
    fn may_begin(&mut self) -> bool {
        let now = Instant::now();
        let is_over = now > *self.ends.get_or_insert(now + TURN);
        if is_over {
            self.session.waker.wake();
        }
        !is_over && !self.session.reloader.is_starting()
    }

    fn submit(&mut self, request: Request) -> Pending {
        self.session.submit_for_client(self.id, request)
    }

    fn settle(&mut self) {
        self.session.answer(self.state, self.scripts);
    }

    fn step(&mut self, _frames: u32) -> Result<Option<Pending>, Fault> {
        Err(Fault::no_method("an attached game keeps its own time, so there is no `step`"))
    }

    fn take_output(&mut self) -> Vec<Output> {
        self.tap.take()
    }

    fn standing(&mut self, wants_history: bool) -> Standing {
        self.session.standing(wants_history)
    }

    /// `sideline run` answers its own clients' polls from what it was last told.
    fn is_always_polled(&self) -> bool {
        self.session.playback.is_some()
    }

    fn remember(&mut self, line: &str) {
        self.session.remember(line);
    }
}
