//! Replaces the module `live` with stubs when the features `console` and `runtime` are off.

#![expect(missing_docs, reason = "only the crate `sideline` uses it")]

use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;

use sideline_api::runtime::watch;
use sideline_api::{Context, Errand};

use crate::scripts::ScriptHost;
use crate::types::interrupter::Interrupter;
use crate::types::options::Options;
use crate::types::pin::Pin;
use crate::types::reply::{Pending, Reply, Request, Status};

const ABSENT: &str = "this build has no console; turn on the `console` feature of `sideline`";

/// The types that `console!` fills in.
pub mod recording {
    /// An empty record, since nothing is compiled against this build.
    pub struct BuildRecord;

    pub type Description = crate::types::description::Description<BuildRecord>;
}

/// A placeholder, since there is no compiler to start.
pub type StartCompiler = fn();

type Handler<State> = Box<dyn FnMut(&mut State, &str) -> Result<String, String>>;
type Starter<State> = Box<dyn FnMut(&mut Context<'_, State>, &str) -> Result<Errand, String>>;
type NameSource<State> = Box<dyn Fn(&State) -> Vec<String>>;

pub struct Session<State>(PhantomData<State>);

impl<State: 'static> Session<State> {
    pub fn new(
        _: recording::Description,
        _: Options,
        _: Option<StartCompiler>,
        scripts: &ScriptHost,
    ) -> Self {
        // A script that panics is paused in a shipped game too. The game's panic hook reports the
        // location.
        let _ = scripts.services.hub().supervisor.guard.set(Box::new(|body| {
            panic::catch_unwind(AssertUnwindSafe(body))
                .map_err(|payload| format!("panicked: {}", watch::describe(&*payload)))
        }));
        Self(PhantomData)
    }

    pub fn submit(&mut self, request: Request) -> Pending {
        let (reply_to, reply) = mpsc::channel();
        let _ = reply_to.send(match request {
            Request::Reload => Reply::default(),
            _ => Reply::failed(Status::Refused, ABSENT),
        });
        Pending(reply)
    }

    pub fn poll(&mut self, state: &mut State, scripts: &mut ScriptHost) {
        scripts.announce_ready(state);
    }

    pub fn interrupter(&self) -> Interrupter {
        Interrupter::default()
    }

    pub fn set_waker(&mut self, _: Box<dyn Fn() + Send>) {}

    pub fn add_command(&mut self, _: &str, _: &str, _: Handler<State>) {}

    pub fn add_errand(&mut self, _: &str, _: &str, _: Starter<State>) {}

    pub fn add_names(&mut self, _: &str, _: NameSource<State>) {}

    pub fn run(&mut self, _: &str) {}

    pub fn run_pins(&mut self, _: &mut State, _: &mut ScriptHost) {}

    pub fn history(&self) -> &[String] {
        &[]
    }

    pub fn remember(&mut self, _: &str) {}

    pub fn bound_to(&self, _: &str) -> Option<&str> {
        None
    }

    pub fn pins(&self) -> &[Pin] {
        &[]
    }

    pub fn allow_attaching(&mut self) -> std::io::Result<()> {
        Ok(())
    }

    pub fn shut_down(&mut self) {}

    pub fn add_example(&mut self, _: &str) {}
}

pub fn serve_stdio<State, Game>(_: &mut Game, _: Controls<State, Game>) -> std::io::Result<()> {
    Err(std::io::Error::other(ABSENT))
}

pub struct Controls<State, Game> {
    pub session: fn(&mut Game) -> &mut Session<State>,
    pub poll: fn(&mut Game),
    pub frame: fn(&mut Game),
}
