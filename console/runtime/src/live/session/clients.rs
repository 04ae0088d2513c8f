//! Gives each attached client its turn.

use std::io;
use std::time::{Duration, Instant};

use sideline_api::runtime::output::{Output, Tap};
use sideline_common::messages::ClientId;

use super::Prompt;
use crate::live::attach::Server;
use crate::live::protocol::{Fault, Host};
use crate::live::saved::User;
use crate::scripts::Stage;
use crate::types::reply::{Pending, Request};

/// After this much of a frame, a client's further requests wait for the next.
const TURN: Duration = Duration::from_millis(1);

impl<State: 'static> Prompt<State> {
    pub fn allow_attaching(&mut self) -> io::Result<()> {
        if self.server.is_none() {
            self.server = Some(Server::start(self.recipe, self.waker.clone(), self.interrupter())?);
        }
        Ok(())
    }

    pub(super) fn serve_clients(&mut self, state: &mut State, stage: &mut Stage) {
        let Some(mut server) = self.server.take() else { return };
        server.clients().retain_mut(|(client, tap)| {
            let id = client.id;
            client.serve(&mut Turn { prompt: self, state, stage, id, tap, ends: None })
        });
        self.server = Some(server);
    }
}

struct Turn<'a, State> {
    prompt: &'a mut Prompt<State>,
    state: &'a mut State,
    stage: &'a mut Stage,
    id: ClientId,
    tap: &'a Tap,
    /// `None` until it has begun a request.
    ends: Option<Instant>,
}

impl<State: 'static> Host for Turn<'_, State> {
    fn may_begin(&mut self) -> bool {
        let now = Instant::now();
        let is_over = now > *self.ends.get_or_insert(now + TURN);
        if is_over {
            self.prompt.waker.wake();
        }
        !is_over && !self.prompt.reloader.is_starting()
    }

    fn submit(&mut self, request: Request) -> Pending {
        self.prompt.submit_for_client(self.id, request)
    }

    fn settle(&mut self) {
        self.prompt.answer(self.state, self.stage);
    }

    fn step(&mut self, _frames: u32) -> Result<(), Fault> {
        Err(Fault::no_method("an attached game keeps its own time, so there is no `step`"))
    }

    fn take_output(&mut self) -> Vec<Output> {
        self.tap.take()
    }

    fn user(&mut self) -> &mut User {
        &mut self.prompt.user
    }
}
