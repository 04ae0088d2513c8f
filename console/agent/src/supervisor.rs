//! The connection to the `sideline run` that has started the game.

use std::io::{self, BufReader};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, panic, process};

use sideline_api::runtime::watch;
use sideline_common::channel;
use sideline_common::messages::edit::ToAgent;
use sideline_common::messages::game::Introduction;
use sideline_common::messages::launch::{FromAgent, Launch, SUPERVISOR_VARIABLE};
use sideline_common::messages::overlay::Update;
use sideline_common::system::{self, Stream};

use crate::faults;

pub struct Supervisor {
    pub launch: Launch,
    /// Asks an engine that sleeps between events for another frame.
    pub engine_waker: OnceLock<Box<dyn Fn() + Send + Sync>>,
    /// Has a game that is held at its frame point look for work.
    console_waker: Mutex<Option<Box<dyn Fn() + Send>>>,
    stream: Stream,
    edits: Stream,
    /// Held while writing, so that the messages of several threads do not interleave.
    writing: Mutex<()>,
}

impl Supervisor {
    /// Connects, if the environment has an address. It must be called before the game's `main`.
    #[expect(unsafe_code, reason = "the game must find its environment as cargo made it")]
    pub fn connect() -> io::Result<Option<(&'static Self, Introduction)>> {
        let Some(address) = env::var_os(SUPERVISOR_VARIABLE) else { return Ok(None) };
        // SAFETY: `main` has only just begun, so no other thread reads the environment.
        unsafe { env::remove_var(SUPERVISOR_VARIABLE) };
        if !system::is_own_address(address.as_ref())? {
            return Err(io::Error::other("other users can write to its socket"));
        }
        let stream = system::connect(address.as_ref())?;
        let launch = channel::read_message(&mut &stream)?;
        let game = channel::read_introduction(&mut &stream)?;
        let edits = system::connect(address.as_ref())?;
        let (engine_waker, console_waker, writing) = Default::default();
        let this = Self { launch, engine_waker, console_waker, stream, edits, writing };
        let this = &*Box::leak(Box::new(this));
        this.watch_panics();
        Ok(Some((this, game)))
    }

    pub fn set_console_waker(&self, wake: Box<dyn Fn() + Send>) {
        *self.console_waker.lock().unwrap_or_else(PoisonError::into_inner) = Some(wake);
    }

    pub fn wake_console(&self) {
        let waker = self.console_waker.lock().unwrap_or_else(PoisonError::into_inner);
        waker.iter().for_each(|wake| wake());
    }

    pub fn wake_engine(&self) {
        self.engine_waker.get().inspect(|wake| wake());
    }

    pub fn send(&self, message: &FromAgent) {
        let _turn = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        // If the command has ended, the game is about to end too.
        let _ = channel::write_frame(&mut &self.stream, message);
    }

    /// Reports the game's own panics, and aborts after them if its profile says so. It is called
    /// again at the first frame, since the game may have replaced the hook by then.
    pub fn watch_panics(&'static self) {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(|it| format!(" at {it}")).unwrap_or_default();
            let description = format!("panicked{place}: {}", watch::describe(panic.payload()));
            let fatal = faults::unless_caught(description).filter(|_| !watch::is_watched());
            fatal.iter().for_each(|it| self.send(&FromAgent::Panicked(it.clone())));
            earlier(panic);
            if fatal.is_some() && self.launch.aborts_on_panic {
                process::abort();
            }
        }));
    }

    /// Passes the pictures of the console on. Returns when the command has ended.
    pub fn listen(&self, show: impl Fn(Update)) {
        let mut input = BufReader::new(&self.stream);
        std::iter::from_fn(|| channel::read_update(&mut input).ok()).for_each(show);
    }

    /// Passes the messages about edits on. Returns when the command has ended.
    pub fn listen_for_edits(&self, hear: impl Fn(ToAgent)) {
        std::iter::from_fn(|| channel::read_message(&mut &self.edits).ok()).for_each(hear);
    }
}
