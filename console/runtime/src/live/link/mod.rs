//! The game's connection to its compiler, in this process or another. Nothing here ever waits for
//! the compiler.

mod inbox;
mod replies;
mod socket;
mod waker;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use sideline_common::messages::game::Introduction;
use sideline_common::messages::line::LineId;
use sideline_common::messages::{CompilerEnd, GameEnd, Question, QuestionId, ToCompiler};

pub use self::inbox::{Built, Inbox, Line};
use self::socket::Socket;
pub use self::waker::Waker;
use crate::live::system;
use crate::types::reply::Reply;

const NO_COMPILER: &str = "this game has no compiler of its own; start it with `sideline serve`, \
                           or turn on the feature `console` of `sideline`";

/// A function that starts a compiler inside the game's process.
pub type StartCompiler = fn(Introduction, Arc<dyn GameEnd>) -> Box<dyn CompilerEnd>;

pub struct Link {
    pub inbox: Arc<Inbox>,
    compiler: Option<Box<dyn CompilerEnd>>,
    released: Receiver<LineId>,
    last_question: Cell<QuestionId>,
    core: Cell<Option<usize>>,
}

impl Link {
    /// Connects to the compiler at `address`, or else starts the embedded one.
    pub fn open(
        game: Introduction,
        address: Option<PathBuf>,
        embedded: Option<StartCompiler>,
        waker: Waker,
    ) -> Self {
        let (release, released) = mpsc::channel();
        let inbox = Arc::new(Inbox::new(waker, release));
        let compiler = match (address, embedded) {
            (Some(address), _) => Socket::connect(address, game, inbox.clone())
                .map(|socket| Box::new(socket) as Box<dyn CompilerEnd>)
                .map_err(|error| format!("no thread could be started ({error}); restart the game")),
            (None, Some(start)) => Ok(start(game, inbox.clone())),
            (None, None) => Err(NO_COMPILER.into()),
        };
        let compiler = compiler.map_err(|reason| inbox.close(reason)).ok();
        Self { inbox, compiler, released, last_question: Cell::new(0), core: Cell::new(None) }
    }

    pub fn send(&self, message: ToCompiler) {
        if let Some(compiler) = &self.compiler {
            compiler.send(message);
        }
    }

    pub fn build(&self, question: Question) -> Receiver<Built> {
        let (done, built) = mpsc::channel();
        self.ask_then(question, move |built| _ = done.send(built));
        built
    }

    pub fn ask(&self, question: Question) -> Receiver<Reply> {
        let (done, reply) = mpsc::channel();
        self.ask_for(question, done);
        reply
    }

    pub fn ask_for(&self, question: Question, done: Sender<Reply>) {
        self.ask_then(question, move |built| _ = done.send(built.reply));
    }

    /// Tells the compiler if the calling thread has moved to another core.
    pub fn report_core(&self) {
        if let Some(core) = system::current_core()
            && self.core.replace(Some(core)) != Some(core)
        {
            self.send(ToCompiler::GameIsOn { core });
        }
    }

    fn ask_then(&self, question: Question, done: impl FnOnce(Built) + Send + 'static) {
        let released: Vec<LineId> = self.released.try_iter().collect();
        if !released.is_empty() {
            self.send(ToCompiler::Release(released));
        }
        self.report_core();
        let id = self.last_question.get() + 1;
        self.last_question.set(id);
        if self.inbox.expect(id, Box::new(done)) {
            self.send(ToCompiler::Ask(id, question));
        }
    }
}
