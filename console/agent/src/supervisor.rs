//! The connection to the `sideline run` that has started the game.

use std::io::{self, BufReader, Read};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, panic, process, thread};

use sideline_api::runtime::watch;
use sideline_common::channel;
use sideline_common::messages::game::Introduction;
use sideline_common::messages::launch::{FromAgent, Launch, SUPERVISOR_VARIABLE};
use sideline_common::system::{self, Stream};

static SUPERVISOR: OnceLock<Supervisor> = OnceLock::new();

pub struct Supervisor {
    pub launch: Launch,
    pub game: Introduction,
    stream: Stream,
    /// Held while writing, so that the messages of several threads do not interleave.
    writing: Mutex<()>,
}

impl Supervisor {
    /// Returns `None` if the binary was started in some other way.
    pub fn get() -> Option<&'static Self> {
        SUPERVISOR.get()
    }

    /// Connects, if the environment has an address. It must be called before the game's `main`.
    #[expect(unsafe_code, reason = "the game must find its environment as cargo made it")]
    pub fn connect() -> io::Result<()> {
        let Some(address) = env::var_os(SUPERVISOR_VARIABLE) else { return Ok(()) };
        // SAFETY: `main` has only just begun, so no other thread reads the environment.
        unsafe { env::remove_var(SUPERVISOR_VARIABLE) };
        if !system::is_own_address(address.as_ref())? {
            return Err(io::Error::other("other users can write to its socket"));
        }
        let stream = system::connect(address.as_ref())?;
        let launch = channel::read_message(&mut &stream)?;
        let game = channel::read_introduction(&mut &stream)?;
        let this =
            SUPERVISOR.get_or_init(|| Self { launch, game, stream, writing: Mutex::new(()) });
        this.watch_panics();
        thread::Builder::new().name("sideline-agent".into()).spawn(|| this.listen()).map(drop)
    }

    pub fn send(&self, message: &FromAgent) {
        let _turn = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        // If the command has ended, `listen` ends the game.
        let _ = channel::write_frame(&mut &self.stream, message);
    }

    /// Reports the game's own panics, and aborts after them if its profile says so. It is called
    /// again at the first frame, since the game may have replaced the hook by then.
    pub fn watch_panics(&'static self) {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let is_games = !watch::is_watched();
            if is_games {
                let place = panic.location().map(|it| format!(" at {it}")).unwrap_or_default();
                let text = watch::describe(panic.payload());
                self.send(&FromAgent::Panicked(format!("panicked{place}: {text}")));
            }
            earlier(panic);
            if is_games && self.launch.aborts_on_panic {
                process::abort();
            }
        }));
    }

    /// Ends the game when the command has ended, however that happened.
    fn listen(&self) {
        let _ = BufReader::new(&self.stream).read(&mut [0]);
        process::exit(1);
    }
}
