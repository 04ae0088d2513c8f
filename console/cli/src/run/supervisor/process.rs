//! One run of the game's process.

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use sideline_common::channel;
use sideline_common::messages::edit::ToAgent;
use sideline_common::messages::game::{Folders, Introduction};
use sideline_common::messages::launch::{FromAgent, Launch, SUPERVISOR_VARIABLE, SavedPins};
use sideline_common::messages::overlay::Input;
use sideline_common::system::scratch::Scratch;
use sideline_common::system::{self, Listener, Stream};
use sideline_link::Format;
use sideline_mirror::BuiltGame;

use super::ending::Ending;
use super::streams::Streams;
use super::{Event, Generation};
use crate::run::build::{Builder, Game};
use crate::run::system::{StandIn, TerminalSettings, Tie, shield_from_ctrl_c, spawn_tied, watch};

/// A game that crashes sooner than this may have been brought down by a pin.
const BRIEF_RUN: Duration = Duration::from_secs(5);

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

/// The agent's two connections: the one on which it reports, and the one on which it takes edits.
#[derive(Default)]
struct Connections {
    reports: OnceLock<Arc<Stream>>,
    edits: OnceLock<Stream>,
}

/// Dropping it kills the game.
pub struct GameProcess {
    child: Child,
    began: Instant,
    streams: Streams,
    last_panic: Arc<Mutex<Option<String>>>,
    listener: Option<JoinHandle<()>>,
    address: PathBuf,
    connections: Arc<Connections>,
    /// The terminal's settings, which a game that is killed cannot restore.
    terminal: Option<TerminalSettings>,
    is_for_windows: bool,
    _tie: Tie,
    _stand_in: Arc<StandIn>,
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
        let (listener, address, _folder) = system::listen(builder.transport())?;
        let mut command = game.plan.command(&builder.runner);
        command.env(SUPERVISOR_VARIABLE, &address);
        if matches!(setup.wiring, Wiring::Prompt | Wiring::Protocol) {
            // The game must not get the Ctrl+C that is meant for a line.
            shield_from_ctrl_c(command.stdin(Stdio::null()));
        }
        let terminal = TerminalSettings::save().filter(|_| setup.wiring == Wiring::Direct);
        let streams = Streams::connect(&mut command, setup.wiring)?;
        let stand_in = Arc::new(StandIn::put(
            &game.plan.executable(),
            &builder.settings.folder.join("running"),
        )?);
        let (child, _tie) =
            spawn_tied(&mut command).map_err(|error| builder.explain_start(&command, error))?;

        let (ended, for_exit) = (watch(&child)?, events.clone());
        thread::spawn(move || for_exit.send(Event::Exited(generation, ended()?)).ok());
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
        let connections = Arc::new(Connections::default());
        let (opened, _stand_in) = (connections.clone(), stand_in.clone());
        let listener = Some(thread::spawn(move || {
            let Ok(stream) = listener.accept() else { return };
            stand_in.withdraw();
            let _ = converse((stream, &listener, &opened), &greeting, screen.as_ref(), |message| {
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
            connections,
            terminal,
            is_for_windows: builder.settings.format() == Format::Pe,
            _tie,
            _stand_in,
            _folder,
        })
    }

    pub fn send(&self, message: &ToAgent) -> io::Result<()> {
        channel::write_frame(
            &mut self.connections.edits.get().ok_or(io::ErrorKind::NotConnected)?,
            message,
        )
    }

    /// Passes on all that the game has printed so far.
    pub fn drain_output(&self) {
        self.streams.drain();
    }

    pub fn finish(self, status: ExitStatus) -> Ending {
        let (last_panic, was_brief) = (self.last_panic.clone(), self.began.elapsed() < BRIEF_RUN);
        let is_for_windows = self.is_for_windows;
        drop(self);
        let last_panic = last_panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        Ending::of(status, is_for_windows, last_panic, was_brief)
    }
}

impl Drop for GameProcess {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
        // If the agent has not made its two connections, these end the wait for them.
        (0..2).for_each(|_| drop(system::connect(&self.address)));
        while self.listener.as_ref().is_some_and(|it| !it.is_finished()) {
            self.connections.reports.get().inspect(|it| it.abandon());
            thread::sleep(Duration::from_millis(1));
        }
        self.streams.drain();
        self.terminal.iter().for_each(TerminalSettings::restore);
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
    (stream, listener, connections): (Stream, &Listener, &Connections),
    (launch, game): &(Launch, Introduction),
    screen: Option<&Sender<ScreenEvent>>,
    hear: impl Fn(FromAgent),
) -> io::Result<()> {
    let stream = connections.reports.get_or_init(|| stream.into()).clone();
    channel::write_frame(&mut &*stream, launch)?;
    channel::write_introduction(&mut &*stream, game)?;
    let _ = connections.edits.set(listener.accept()?);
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
