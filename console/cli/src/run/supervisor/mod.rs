//! Stands between the front ends and the game, so that the console outlives the game. It passes
//! requests on, and itself answers those that concern the game's process.

mod clients;
mod edits;
mod ending;
mod process;
mod requests;
mod streams;
mod watch;

use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use sideline::attach::{Remote, RunningGame};
use sideline::{CompilerServer, Endpoint, Status};
use sideline_api::runtime::output::{self, OutputKind};
use sideline_common::messages::edit::ToAgent;
use sideline_common::messages::launch::{FromAgent, SavedPins};
use sideline_runtime::live::relay::{Message, Standing};

use self::clients::Clients;
use self::edits::{BuiltEdit, Edits};
use self::ending::Ending;
use self::process::GameProcess;
pub use self::process::{ScreenEvent, Setup, Wiring};
use self::requests::Requests;
use super::build::{BuildFailure, Builder, Game, Progress};
use crate::serve::exit_code;

/// Counts the starts of the game, so that word from an earlier process can be ignored.
type Generation = u32;

pub enum Event {
    /// A client has sent something, or the game has.
    Woken,
    Answered,
    Agent(Generation, FromAgent),
    Exited(Generation, ExitStatus),
    Built(Box<Result<Game, BuildFailure>>),
    /// A file of the game's source has changed.
    Saved,
    EditsPaused,
    EditBuilt(Generation, Box<BuiltEdit>),
    /// A message on standard input, or `None` at its end.
    Input(Option<Message>),
    /// A client wants the request under way to stop.
    Interrupt,
    CtrlC,
    /// The user has left the console, which ends the game.
    Quit,
    /// The console cannot be shown, so there is no point in outliving the game.
    FrontEndFailed,
}

pub struct Supervisor {
    sender: Sender<Event>,
    events: Receiver<Event>,
    clients: Clients,
    relay: Relay,
}

/// The side of the supervisor that faces the game.
struct Relay {
    sender: Sender<Event>,
    builder: Builder,
    setup: Setup,
    /// The connection is `None` until the game reaches a frame point, and the process after it has
    /// ended.
    remote: Option<Remote>,
    process: Option<GameProcess>,
    compiler: CompilerServer,
    generation: Generation,
    is_building: bool,
    /// Why there is no game.
    ending: String,
    exit_code: i32,
    crashes_in_a_row: u32,
    requests: Requests,
    edits: Edits,
    /// What the game has last said about its pins, binds and history.
    standing: Standing,
}

impl Supervisor {
    pub fn new(builder: Builder, game: &Game, setup: Setup) -> anyhow::Result<Self> {
        let (sender, events) = mpsc::channel();
        let relay = Relay {
            sender: sender.clone(),
            compiler: CompilerServer::start_over(builder.transport(), drop)?,
            builder,
            remote: None,
            process: None,
            generation: 0,
            is_building: false,
            ending: String::new(),
            exit_code: 0,
            crashes_in_a_row: 0,
            requests: Requests::default(),
            edits: Edits::default(),
            standing: Standing::default(),
            setup,
        };
        let clients = Clients::start(game, relay.setup.is_scripted, &sender)?;
        Ok(Self { sender, events, clients, relay })
    }

    /// Returns the entry by which a front end finds this console.
    pub fn listing(&self) -> RunningGame {
        self.clients.listing()
    }

    /// Waits until the front end that is connecting has been accepted, so that it misses no output.
    pub fn await_client(&mut self) {
        let _ = self.events.recv();
    }

    pub fn sender(&self) -> Sender<Event> {
        self.sender.clone()
    }

    /// Runs the game, and returns the command's exit code.
    pub fn run(mut self, game: Game) -> anyhow::Result<i32> {
        self.relay.start(game, SavedPins::Watches)?;
        loop {
            let event = match self.relay.requests.patience() {
                Some(left) => self.events.recv_timeout(left).unwrap_or(Event::Woken),
                None => self.events.recv()?,
            };
            let code = match event {
                Event::Input(message) => {
                    self.clients.receive(message);
                    None
                }
                event => self.relay.handle(event),
            };
            self.relay.exchange();
            let is_wanted = self.clients.serve(&mut self.relay)?;
            if let Some(code) = code.or((!is_wanted).then_some(0)) {
                return Ok(code);
            }
        }
    }
}

/// The compiler waits for its games when it is dropped.
impl Drop for Relay {
    fn drop(&mut self) {
        self.end_game();
    }
}

impl Relay {
    fn start(&mut self, game: Game, pins: SavedPins) -> anyhow::Result<()> {
        self.end_game();
        self.exit_code = 0;
        self.generation += 1;
        let compiler = self.compiler.address();
        let word = (self.generation, self.sender.clone());
        self.process =
            Some(GameProcess::start(&game, (&self.builder, &self.setup), compiler, pins, word)?);
        self.begin_edits(&game)
    }

    fn end_game(&mut self) {
        (self.remote, self.process) = (None, None);
        self.compiler.forget_games();
    }

    /// Returns the exit code if the command is to end.
    fn handle(&mut self, event: Event) -> Option<i32> {
        match event {
            Event::Agent(from, message) if from == self.generation => self.hear(message),
            Event::Exited(from, status) if from == self.generation => return self.bury(status),
            Event::Answered => self.requests.note_word_from_game(),
            Event::Built(built) => self.finish_relaunch(*built),
            Event::Saved => self.note_save(),
            Event::EditsPaused => self.use_pause(),
            Event::EditBuilt(from, built) if from == self.generation => self.send_edit(*built),
            Event::Interrupt => {
                self.process.iter().for_each(|process| _ = process.send(&ToAgent::Interrupt));
                let reason = "it was interrupted; the edit may still be applied";
                self.edits.fail_askers(Status::Interrupted, reason);
                self.remote.iter().for_each(|remote| remote.interrupter().interrupt());
                self.requests.interrupt(self.is_building);
            }
            // A game that is running gets the signal too, and decides for itself.
            Event::CtrlC if self.process.is_none() || self.setup.is_scripted => return Some(130),
            Event::FrontEndFailed if self.process.is_some() => self.setup.outlives_crash = false,
            Event::Quit | Event::FrontEndFailed => return Some(self.exit_code),
            _ => {}
        }
        None
    }

    fn hear(&mut self, message: FromAgent) {
        match message {
            FromAgent::Serving(address) => {
                let reason = "the console's thread has ended and another has taken over; try again";
                self.requests.fail_forwarded(Status::Error, reason);
                let sender = self.sender.clone();
                // If this fails, the game has ended, and word of that is on its way.
                self.remote = Remote::at(&address, move || _ = sender.send(Event::Answered)).ok();
                self.remote.iter_mut().for_each(Remote::poll);
            }
            FromAgent::Relaunch => self.begin_relaunch(),
            FromAgent::Edited(applied) => self.finish_edit(applied),
            FromAgent::Probes(sources) => self.note_probes(&sources, false),
            FromAgent::Panicked(_) | FromAgent::Input(_) => {}
        }
    }

    /// Deals with the end of the game's process.
    fn bury(&mut self, status: ExitStatus) -> Option<i32> {
        self.receive_last_replies();
        let Ending { description, is_crash, was_brief } = self.process.take()?.finish(status);
        self.end_game();
        self.exit_code = exit_code(status);
        self.crashes_in_a_row =
            if is_crash && was_brief { self.crashes_in_a_row + 1 } else { is_crash.into() };
        self.ending = format!("the game {description}; `:relaunch` starts it again");
        let was_asked = self.requests.fail_forwarded(Status::Error, &self.ending)
            | self.edits.fail_job(&self.ending);
        if self.is_building {
            return None;
        }
        let was_asked = self.requests.fail_waiting(Status::Error, &self.ending)
            | self.edits.fail_askers(Status::Error, &self.ending)
            | was_asked;
        let stays = self.setup.is_scripted || is_crash && self.setup.outlives_crash;
        if stays && !(was_asked && self.setup.is_scripted) {
            let row = format_args!("The game {description}. `:relaunch` starts it again.");
            output::write_line(OutputKind::Error, row);
        }
        (!stays).then_some(self.exit_code)
    }

    /// The old game plays on until the new one has been built.
    fn begin_relaunch(&mut self) {
        if !std::mem::replace(&mut self.is_building, true) {
            self.notice("Building the game…");
            self.builder.follow_edits();
            let (builder, sender) = (self.builder.clone(), self.sender.clone());
            let edit = self.edits.builder.take();
            thread::spawn(move || {
                let _ = edit.map(thread::JoinHandle::join);
                sender.send(Event::Built(builder.build(Progress::Kept).into())).is_ok()
            });
        }
    }

    fn finish_relaunch(&mut self, built: Result<Game, BuildFailure>) {
        self.is_building = false;
        let pins = if self.crashes_in_a_row > 1 { SavedPins::None } else { SavedPins::All };
        let started = built.and_then(|game| {
            let reason = "the game was ended by `:relaunch`";
            self.requests.fail_forwarded(Status::Error, reason);
            self.edits.fail_job(reason);
            Ok(self.start(game, pins)?)
        });
        match started {
            Ok(()) if pins == SavedPins::None && !self.standing.pins.is_empty() => self.notice(
                "The game has crashed twice, so the pins are paused in case one was the cause. \
                 `:resume all` runs them again.",
            ),
            Ok(()) => {}
            Err(BuildFailure::Cargo(_, said)) => {
                self.requests.fail_relaunch(Status::CompileError, said.trim_end())
            }
            Err(BuildFailure::Other(error)) => {
                self.requests.fail_relaunch(Status::Error, &format!("{error:#}"))
            }
        }
    }

    /// The protocol's output has none of the console's own notices.
    fn notice(&self, text: &str) {
        if !self.setup.is_scripted {
            output::write_line(OutputKind::Debug, format_args!("{text}"));
        }
    }
}
