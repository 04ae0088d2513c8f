//! The connection to a compiler in another process. Two threads do all the blocking I/O.

#![expect(unsafe_code, reason = "it loads what the compiler sends")]

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use sideline_api::runtime::API_STAMP;
use sideline_common::channel::{self, COMPILER_VARIABLE, CompilerFrame, GameFrame};
use sideline_common::messages::game::Introduction;
use sideline_common::messages::{CompilerEnd, GameEnd, ToCompiler};
use sideline_common::system::{self, Stream};

use super::Inbox;

const RESTART: &str = "start the game again with `sideline serve`";

/// A frame to send, or `None` to close the connection.
type Outgoing = Option<GameFrame>;

pub struct Socket {
    frames: Sender<Outgoing>,
    is_dropped: Arc<AtomicBool>,
}

impl Socket {
    pub fn connect(address: PathBuf, game: Introduction, inbox: Arc<Inbox>) -> io::Result<Self> {
        let ((frames, to_send), is_dropped) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let socket = Self { frames: frames.clone(), is_dropped: is_dropped.clone() };
        thread::Builder::new().name("sideline-link".into()).spawn(move || {
            let reason = match open(&address, &game) {
                Err(reason) => reason,
                Ok(stream) => {
                    let error = converse(stream, &inbox, &frames, to_send);
                    let _ = frames.send(None);
                    match error.kind() {
                        io::ErrorKind::Other => {
                            format!("the compiler cannot be understood ({error}); {RESTART}")
                        }
                        _ => format!("the compiler has ended; {RESTART}"),
                    }
                }
            };
            if !is_dropped.load(Ordering::Relaxed) {
                inbox.close(reason);
            }
        })?;
        Ok(socket)
    }
}

impl CompilerEnd for Socket {
    fn send(&self, message: ToCompiler) {
        // An error can be ignored: when the connection ends, the inbox refuses the pending
        // questions.
        let _ = self.frames.send(Some(GameFrame::Message(message)));
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
        let _ = self.frames.send(None);
    }
}

/// Connects, compares versions and sends the introduction. The error is a message for the user.
fn open(address: &Path, game: &Introduction) -> Result<Stream, String> {
    let shown = address.display();
    let unreachable = |error: io::Error| {
        format!("no compiler answers at {shown} ({error}); {RESTART}, or unset {COMPILER_VARIABLE}")
    };
    if !system::is_own_address(address).map_err(unreachable)? {
        return Err(format!(
            "other users can write to {shown} or its folder, and what a compiler sends is run as code; {RESTART}"
        ));
    }
    let stream = system::connect(address).map_err(unreachable)?;
    // The temporary `BufReader` cannot swallow a frame, because the compiler sends nothing more
    // until it has the introduction.
    let theirs = channel::exchange_versions(API_STAMP, &mut BufReader::new(&stream), &mut &stream);
    let (ours, theirs) = (channel::version(API_STAMP), theirs.map_err(unreachable)?);
    if ours != theirs {
        return Err(format!(
            "the game has {ours}, and the compiler is {theirs}; install the command from the game's version of Sideline"
        ));
    }
    channel::write_introduction(&mut &stream, game).map_err(unreachable)?;
    Ok(stream)
}

/// Exchanges frames until the connection ends, and returns the error that ended it.
fn converse(
    stream: Stream,
    inbox: &Inbox,
    frames: &Sender<Outgoing>,
    to_send: Receiver<Outgoing>,
) -> io::Error {
    let stream = Arc::new(stream);
    let output = stream.clone();
    let writer = thread::Builder::new().name("sideline-link-out".into()).spawn(move || {
        // After a failed write, closing the connection makes the reading thread report the end.
        let _ = to_send.iter().map_while(|it| it).try_for_each(|it| it.write(&mut &*output));
        system::hang_up(&output);
    });
    if let Err(error) = writer {
        return error;
    }
    let mut input = BufReader::new(&*stream);
    loop {
        match CompilerFrame::read(&mut input) {
            Ok(CompilerFrame::Message(message)) => inbox.send(message),
            Ok(CompilerFrame::Load(number, library)) => {
                // SAFETY: the peer is a process of the same user, who has named it as the compiler.
                // It has the same version, and sends only what its own `GameEnd::load` was given.
                let loaded = unsafe { inbox.load(*library) };
                let _ = frames.send(Some(GameFrame::Loaded(number, loaded)));
            }
            Err(error) => return error,
        }
    }
}
