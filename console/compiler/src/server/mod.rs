//! Serves games that run in other processes.

mod connection;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io};

use sideline_api::runtime::API_STAMP;
use sideline_common::channel::{self, COMPILER_VARIABLE};
use sideline_common::system::scratch::Scratch;
use sideline_common::system::{self, Listener, Stream, Transport};

use crate::system::locked;

/// A compiler for games that run in other processes.
///
/// It listens on a local socket that only this user can open. Any number of games can connect.
/// Dropping it waits until they have all ended.
pub struct CompilerServer {
    address: PathBuf,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    _folder: Scratch,
}

#[derive(Default)]
struct Shared {
    is_closing: AtomicBool,
    streams: Mutex<Vec<Weak<Stream>>>,
}

/// Why a [`CompilerServer`] no longer serves a game.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Disconnection {
    /// The game has ended or crashed, or has dropped its console.
    #[error("the game with the process id {process} has ended")]
    GameEnded {
        /// The game's process id.
        process: u32,
    },
    /// The game was built with another version of Sideline.
    #[error(
        "a game has {game}, and this compiler is {}; install the command from the game's version of Sideline",
        channel::version(API_STAMP)
    )]
    OtherVersion {
        /// The version that the game reports.
        game: String,
    },
    /// The game has sent something that cannot be read.
    #[error("the connection to a game has failed ({0}); restart the game")]
    Failed(#[from] io::Error),
}

impl CompilerServer {
    /// Starts listening. `report` is called, on another thread, for each game that is disconnected.
    pub fn start(report: impl Fn(Disconnection) + Send + Sync + 'static) -> io::Result<Self> {
        Self::start_over(Transport::Native, report)
    }

    /// Does the same for games that see another system than this process does, as under Wine.
    #[doc(hidden)]
    pub fn start_over(
        transport: Transport,
        report: impl Fn(Disconnection) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let (listener, address, _folder) = system::listen(transport)?;
        let shared = Arc::new(Shared::default());
        let for_thread = shared.clone();
        let thread = thread::Builder::new().name("sideline-accept".into());
        let thread = thread.spawn(move || accept(&listener, &for_thread, &report))?;
        Ok(Self { address, shared, thread: Some(thread), _folder })
    }

    /// Returns the address that a game must have in the environment variable `SIDELINE_COMPILER`.
    pub fn address(&self) -> &Path {
        &self.address
    }

    /// Stops waiting for the games, which are known to have ended.
    #[doc(hidden)]
    pub fn forget_games(&self) {
        locked(&self.shared.streams).iter().filter_map(Weak::upgrade).for_each(|it| it.abandon());
    }

    /// Sets `SIDELINE_COMPILER` for a command that starts a game.
    pub fn offer_to<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env(COMPILER_VARIABLE, &self.address)
    }
}

impl fmt::Debug for CompilerServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CompilerServer").field("address", &self.address).finish_non_exhaustive()
    }
}

impl Drop for CompilerServer {
    fn drop(&mut self) {
        self.shared.is_closing.store(true, Ordering::Relaxed);
        // The thread checks the flag only after accepting a connection, so this wakes it up.
        if system::connect(&self.address).is_ok() {
            let _ = self.thread.take().map(JoinHandle::join);
        }
    }
}

fn accept(listener: &Listener, shared: &Shared, report: &(dyn Fn(Disconnection) + Sync)) {
    let kept = connection::KeptItems::default();
    thread::scope(|scope| {
        loop {
            match listener.accept() {
                _ if shared.is_closing.load(Ordering::Relaxed) => return,
                Ok(stream) => {
                    let (stream, mut streams) = (Arc::new(stream), locked(&shared.streams));
                    streams.retain(|it| it.strong_count() > 0);
                    streams.push(Arc::downgrade(&stream));
                    let thread = thread::Builder::new().name("sideline-game".into());
                    let started =
                        thread.spawn_scoped(scope, || report(connection::serve(stream, &kept)));
                    started.err().into_iter().for_each(|error| report(error.into()));
                }
                // The process may be out of file descriptors for now.
                Err(_) => thread::sleep(Duration::from_millis(100)),
            }
        }
    });
}
