//! One run of the game's process.

use std::io::{self, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};
use rustix::termios::{self, OptionalActions, Termios};
use sideline_common::channel;
use sideline_common::messages::edit::ToAgent;
use sideline_common::messages::game::{Folders, Introduction};
use sideline_common::messages::launch::{FromAgent, Launch, SUPERVISOR_VARIABLE, SavedPins};
use sideline_common::messages::overlay::Input;
use sideline_common::system::scratch::Scratch;
use sideline_common::system::{self, Listener, Stream};
use sideline_mirror::BuiltGame;

use super::streams::Streams;
use super::{Event, Generation};
use crate::run::build::{Builder, Game};
use crate::run::child::end_with_this_thread;

/// A game that crashes sooner than this may have been brought down by a pin.
const BRIEF_RUN: Duration = Duration::from_secs(5);

/// The exit code of a Rust program whose main thread has panicked.
const PANICKED: i32 = 101;

/// The signals by which a user asks a program to end.
const REQUESTS_TO_END: [Signal; 4] = [Signal::INT, Signal::TERM, Signal::HUP, Signal::PIPE];

const FAULTS: [(Signal, &str); 6] = [
    (Signal::ABORT, "has aborted"),
    (Signal::SEGV, "has crashed with a segmentation fault"),
    (Signal::BUS, "has crashed with a bus error"),
    (Signal::ILL, "has crashed with an illegal instruction"),
    (Signal::FPE, "has crashed with an arithmetic fault"),
    (Signal::KILL, "has been killed"),
];

/// How every run of the game is set up.
pub struct Setup {
    pub wiring: Wiring,
    pub folders: Folders,
    pub data_folder: Option<PathBuf>,
    pub is_scripted: bool,
    /// The front end that draws the console over the game, if one does.
    pub screen: Option<Sender<ScreenEvent>>,
    /// Whether a front end can show the console when the game is gone.
    pub outlives_crash: bool,
}

#[cfg_attr(not(feature = "window"), expect(dead_code, reason = "nothing draws"))]
pub enum ScreenEvent {
    /// A new game has started, and takes pictures on this connection.
    Connected(Arc<Stream>),
    Input(Input),
    Woken,
}

/// What becomes of the game's standard streams.
#[derive(Clone, Copy, PartialEq)]
pub enum Wiring {
    /// The game draws on the terminal, and has it to itself.
    Direct,
    /// Its output goes where it went, and to the console too.
    Copied,
    /// The prompt has the terminal, and shows the game's output there.
    Prompt,
    /// The protocol has standard input and output, so the game's output goes to standard error.
    Protocol,
}

pub struct Ending {
    /// What follows "the game".
    pub description: String,
    pub is_crash: bool,
    pub was_brief: bool,
}

/// Dropping it kills the game.
pub struct GameProcess {
    child: Child,
    began: Instant,
    streams: Streams,
    last_panic: Arc<Mutex<Option<String>>>,
    listener: Option<JoinHandle<()>>,
    address: PathBuf,
    /// The connection on which the agent takes edits.
    edits: Arc<OnceLock<Stream>>,
    /// The terminal's settings, which a game that is killed cannot restore.
    terminal: Option<Termios>,
    _folder: Scratch,
}

impl GameProcess {
    pub fn start(
        game: &Game,
        (builder, setup): (&Builder, &Setup),
        compiler: &Path,
        pins: SavedPins,
        (generation, events): (Generation, Sender<Event>),
    ) -> io::Result<Self> {
        let (listener, address, _folder) = system::listen_in(&system::sockets_folder()?)?;
        let mut command = game.plan.command();
        end_with_this_thread(command.env(SUPERVISOR_VARIABLE, &address));
        if matches!(setup.wiring, Wiring::Prompt | Wiring::Protocol) {
            // In a group of its own, the game does not get the Ctrl+C that is meant for a line.
            command.stdin(Stdio::null()).process_group(0);
        }
        let terminal =
            termios::tcgetattr(io::stdin()).ok().filter(|_| setup.wiring == Wiring::Direct);
        let streams = Streams::connect(&mut command, setup.wiring)?;
        let child = command.spawn()?;

        let (process, for_exit) = (Pid::from_child(&child), events.clone());
        thread::spawn(move || {
            // The process is not reaped here, so its id cannot be another's when it is killed.
            let wait =
                || waitid(WaitId::Pid(process), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
            let status = rustix::io::retry_on_intr(wait).ok().flatten()?;
            let raw = status.terminating_signal().or(status.exit_status().map(|code| code << 8))?;
            for_exit.send(Event::Exited(generation, ExitStatus::from_raw(raw))).ok()
        });
        let launch = Launch {
            compiler: compiler.into(),
            data_folder: setup.data_folder.clone(),
            is_scripted: setup.is_scripted,
            aborts_on_panic: builder.aborts_on_panic,
            has_overlay: setup.screen.is_some(),
            pins,
        };
        let (greeting, last_panic) =
            ((launch, introduction(&game.built, builder, setup)), Arc::new(Mutex::new(None)));
        let (for_thread, screen) = (last_panic.clone(), setup.screen.clone());
        let edits = Arc::new(OnceLock::new());
        let for_edits = edits.clone();
        let listener = Some(thread::spawn(move || {
            let _ = converse((&listener, &for_edits), &greeting, screen.as_ref(), |message| {
                match message {
                    FromAgent::Panicked(text) => {
                        *for_thread.lock().unwrap_or_else(PoisonError::into_inner) = Some(text)
                    }
                    message => _ = events.send(Event::Agent(generation, message)),
                }
            });
        }));
        Ok(Self {
            child,
            began: Instant::now(),
            streams,
            last_panic,
            listener,
            address,
            edits,
            terminal,
            _folder,
        })
    }

    pub fn send(&self, message: &ToAgent) -> io::Result<()> {
        channel::write_frame(&mut self.edits.get().ok_or(io::ErrorKind::NotConnected)?, message)
    }

    /// Passes on all that the game has printed so far.
    pub fn drain_output(&self) {
        self.streams.drain();
    }

    pub fn finish(self, status: ExitStatus) -> Ending {
        let (last_panic, was_brief) = (self.last_panic.clone(), self.began.elapsed() < BRIEF_RUN);
        drop(self);
        let is_signal = |signal: Signal| status.signal() == Some(signal.as_raw());
        let last_panic = last_panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        let panic =
            last_panic.filter(|_| status.code() == Some(PANICKED) || is_signal(Signal::ABORT));
        let is_crash = panic.is_some()
            || status.signal().is_some() && !REQUESTS_TO_END.into_iter().any(is_signal);
        let fault =
            FAULTS.iter().find(|(signal, _)| is_signal(*signal)).map(|(_, text)| text.to_string());
        let description = panic.or(fault).unwrap_or_else(|| format!("has ended ({status})"));
        Ending { description, is_crash, was_brief }
    }
}

impl Drop for GameProcess {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
        // If the agent has not made its two connections, these end the wait for them.
        (0..2).for_each(|_| drop(system::connect(&self.address)));
        let _ = self.listener.take().map(JoinHandle::join);
        self.streams.drain();
        if let Some(settings) = &self.terminal {
            let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, settings);
        }
    }
}

pub fn introduction(game: &BuiltGame, builder: &Builder, setup: &Setup) -> Introduction {
    const STATE: &str = "sideline_api::Locals";
    Introduction {
        process: 0,
        record: game.build_record(&builder.settings),
        state_as_written: STATE,
        state_type_name: STATE,
        preludes: Vec::new(),
        names: Vec::new(),
        api_file: None,
        folders: setup.folders.clone(),
        project: Some(game.project.clone()),
    }
}

/// Greets the agent, and passes its messages on until the game ends.
fn converse(
    (listener, edits): (&Listener, &OnceLock<Stream>),
    (launch, game): &(Launch, Introduction),
    screen: Option<&Sender<ScreenEvent>>,
    hear: impl Fn(FromAgent),
) -> io::Result<()> {
    let stream = Arc::new(listener.accept()?);
    channel::write_frame(&mut &*stream, launch)?;
    channel::write_introduction(&mut &*stream, game)?;
    let _ = edits.set(listener.accept()?);
    let tell_screen = |event| _ = screen.map(|screen| screen.send(event));
    tell_screen(ScreenEvent::Connected(stream.clone()));
    let mut input = BufReader::new(&*stream);
    loop {
        match channel::read_message(&mut input)? {
            FromAgent::Input(input) => tell_screen(ScreenEvent::Input(input)),
            message => hear(message),
        }
    }
}
