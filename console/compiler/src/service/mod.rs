//! Takes one game's messages, and hands each to the thread that does its work.

mod completion;
mod drafts;
mod type_check;
mod worker;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use sideline_common::channel;
use sideline_common::messages::game::Introduction;
use sideline_common::messages::library::LibraryId;
use sideline_common::messages::line::{LineId, Purpose, RunFailure, Text};
use sideline_common::messages::project::Arrival;
use sideline_common::messages::reply::{Level, Reply, Status};
use sideline_common::messages::{
    Answer, ClientId, CompilerEnd, GameEnd, Question, QuestionId, ToCompiler, ToGame,
};

use self::completion::{Completion, Wish};
use self::type_check::TypeCheck;
use self::worker::{Job, Worker};
use crate::build::arrival::ReachedPoint;
use crate::build::builder::{Builder, Built};
use crate::build::caller::Caller;
use crate::build::line::LoadedLine;
use crate::codegen::memory::{Definitions, Memory};
use crate::codegen::{Generated, Typed};
use crate::game::GameInfo;
use crate::rustc::diagnostics::Report;
use crate::system::key::Key;
use crate::system::locked;
use crate::{keep, reload};

/// How many rustc processes wait for lines. The second is for a line's second attempt, or for a
/// line that follows at once.
const WAITING_COMPILERS: usize = 2;

/// Starts a compiler inside the game.
pub fn start(game: Introduction, runtime: Arc<dyn GameEnd>) -> Box<dyn CompilerEnd> {
    Box::new(Service::new(GameInfo::new(game, Key::default()), runtime))
}

pub struct Service {
    outbox: Outbox,
    /// The game as it is after its last edit.
    game: RefCell<Arc<GameInfo>>,
    memory: RefCell<Arc<Memory>>,
    /// The frame points that the game has reached. It is at the last of them.
    points: RefCell<Vec<Arc<ReachedPoint>>>,
    builder: Worker,
    completion: Completion,
    /// rustdoc has a worker of its own, so that no line waits for it.
    documenter: Worker,
    /// So have the questions about types, so that no line waits for them.
    reflector: Worker,
    /// `None` for a game that has neither scripts nor plugins to reload.
    reloader: Option<reload::Thread>,
    games_core: Cell<Option<usize>>,
}

/// Sends answers, and remembers the lines in them for as long as the runtime may refer to them.
#[derive(Clone)]
struct Outbox {
    runtime: Arc<dyn GameEnd>,
    sent: Arc<Mutex<Sent>>,
}

#[derive(Default)]
struct Sent {
    lines: HashMap<LineId, Arc<Generated>>,
    libraries: HashMap<LibraryId, Arc<LoadedLine>>,
}

impl Outbox {
    fn sent(&self) -> MutexGuard<'_, Sent> {
        locked(&self.sent)
    }

    /// Sends an answer. A line in it gets the id of the question that it answers.
    fn answer(&self, id: QuestionId, Built { reply, line }: Built) {
        let line = line.map(|line| {
            let mut sent = self.sent();
            sent.lines.insert(id, line.generated.clone());
            sent.libraries.insert(line.code.id(), line.code.clone());
            line.for_runtime(id)
        });
        self.runtime.send(ToGame::Answer(id, Box::new(Answer { reply, line })));
    }
}

impl Service {
    pub fn new(game: GameInfo, runtime: Arc<dyn GameEnd>) -> Self {
        let game = Arc::new(game);
        let worker = |waiting| Worker::start(game.clone(), runtime.clone(), waiting);
        let reloader = || reload::Thread::start(game.clone(), runtime.clone());
        let (builder, documenter) = (worker(WAITING_COMPILERS), worker(0));
        let mailboxes = [builder.mailbox(), documenter.mailbox()];
        let completion = Completion::start(game.clone(), runtime.clone(), mailboxes);
        let service = Self {
            builder,
            completion,
            documenter,
            reflector: worker(0),
            reloader: game.folders.has_reloadable().then(reloader).flatten(),
            outbox: Outbox { runtime, sent: Arc::default() },
            memory: RefCell::default(),
            points: RefCell::default(),
            games_core: Cell::new(None),
            game: game.clone().into(),
        };
        if game.project.is_none() {
            service.work_ahead(None);
        }
        service
    }

    /// Prepares what the first line that writes and the first completion would have to wait for.
    fn work_ahead(&self, point: Option<Arc<ReachedPoint>>) {
        let mailboxes = [&self.builder, &self.reflector].map(Worker::mailbox);
        self.completion.read_ahead(point.clone(), move || {
            let posts = mailboxes.each_ref().map(|mailbox| |call| mailbox.call(call));
            let [builder, reflector] =
                posts.each_ref().map(|post| Caller { post, point: point.clone() });
            // A draft warms the builder up too, and a call would interrupt it.
            if !mailboxes[0].has_drafted() {
                builder.call(Builder::warm_up);
            }
            // Undo needs these layouts, and the builder keeps them.
            let roots = Typed { purpose: Purpose::Roots, ..Typed::default() };
            reflector.call(move |builder, deadline| builder.build(&roots, deadline).map(drop));
        });
    }

    /// Returns the items that lines have declared.
    pub fn definitions(&self) -> Arc<Definitions> {
        self.memory.borrow().definitions.clone()
    }

    /// Starts out with the items that were declared before the game was relaunched.
    pub fn inherit(&self, definitions: Arc<Definitions>) {
        self.change_memory(|memory| memory.definitions = definitions);
    }

    fn arrive(&self, arrival: Arrival) {
        let mut points = self.points.borrow_mut();
        let known = points.iter().position(|point| point.arrival == arrival);
        let (is_new, point) = (known.is_none(), known.map(|at| points.remove(at)));
        let game = self.game.borrow().clone();
        points.push(point.unwrap_or_else(|| Arc::new(ReachedPoint::new(game, arrival))));
        if is_new {
            self.work_ahead(points.last().cloned());
        }
        drop(points);
        // A draft is only reused for the same memory, and it must not be for another point.
        self.memory.replace_with(|memory| Arc::new(Memory::clone(memory)));
        // An empty line has the point's types looked up before the user needs them.
        let nothing = Text { source: String::new(), allows_unsafe: false, purpose: Purpose::Line };
        self.builder().build(self.job(0, nothing, drop));
    }

    fn follow_edit(&self, introduction: &Path) -> io::Result<()> {
        let introduction = channel::read_introduction(&mut File::open(introduction)?)?;
        let game = Arc::new(self.game.borrow().edited(introduction));
        self.reloader.iter().for_each(|reloader| reloader.follow_edit(game.clone()));
        self.points.borrow_mut().clear();
        self.game.replace(game);
        Ok(())
    }

    fn answer(&self, id: QuestionId, question: Question) {
        let outbox = self.outbox.clone();
        let done = move |built: Built| outbox.answer(id, built);
        match question {
            Question::Build(text)
                if matches!(text.purpose, Purpose::Schema | Purpose::Roots | Purpose::Spelling) =>
            {
                self.off_games_core(&self.reflector).build(self.job(0, text, done))
            }
            Question::Keep(keeping) => {
                let point = self.points.borrow().last().map(|it| it.arrival.point);
                keep::start(self.game.borrow().clone(), point, keeping, move |it| done(it.into()))
            }
            Question::Build(text) => self.builder().build(self.job(0, text, done)),
            Question::Draft(client, text) => self.builder().draft(self.job(client, text, done)),
            Question::Complete(client, text) => {
                self.completion().ask(self.job(client, text, done), Wish::Completions)
            }
            Question::Document(text) => self.completion().ask(self.job(0, text, done), Wish::Docs),
            Question::ListScope => done(
                Reply {
                    value: Some(self.memory.borrow().list().trim_end().into()),
                    ..Reply::default()
                }
                .into(),
            ),
            Question::Forget(names) => {
                let failure = self.change_memory(|memory| memory.forget(&names)).err();
                done(failure.map(|it| Reply::failed(Status::Error, it)).unwrap_or_default().into())
            }
            Question::CheckTypes(names) => {
                let check = TypeCheck::new(names, &self.memory.borrow());
                let Some(source) = check.probe() else {
                    return done(check.finish(&Reply::default()).into());
                };
                let text = Text { source, allows_unsafe: false, purpose: Purpose::Type };
                let done = move |probed: Built| done(check.finish(&probed.reply).into());
                self.builder().build(self.job(0, text, done));
            }
            Question::Render(RunFailure { source, headline, span, note }) => {
                let notes = note.into_iter().collect();
                let report = Report { notes, ..Report::new(Level::Error, headline, span) };
                done(Reply { diagnostics: vec![report.render(&source)], ..Reply::default() }.into())
            }
        }
    }

    fn job(&self, client: ClientId, text: Text, done: impl FnOnce(Built) + Send + 'static) -> Job {
        let (Text { source, allows_unsafe, purpose }, memory) =
            (text, self.memory.borrow().clone());
        let typed = Typed { source, allows_unsafe, purpose, memory, renewed: Vec::new() };
        Job { typed, point: self.points.borrow().last().cloned(), client, done: Box::new(done) }
    }

    fn builder(&self) -> &Worker {
        self.off_games_core(&self.builder)
    }

    fn completion(&self) -> &Completion {
        self.off_games_core(&self.builder);
        self.off_games_core(&self.documenter);
        &self.completion
    }

    fn off_games_core<'a>(&self, worker: &'a Worker) -> &'a Worker {
        self.games_core.get().inspect(|&core| worker.avoid(core));
        worker
    }

    /// Changes the memory by copy-on-write, so a job that is under way keeps the memory that it was
    /// given.
    fn change_memory<T>(&self, change: impl FnOnce(&mut Memory) -> T) -> T {
        change(Arc::make_mut(&mut self.memory.borrow_mut()))
    }
}

impl CompilerEnd for Service {
    fn send(&self, message: ToCompiler) {
        match message {
            ToCompiler::Ask(id, question) => self.answer(id, question),
            ToCompiler::ScopeChanged { cause, scope } => {
                let cause = cause.and_then(|id| self.outbox.sent().lines.get(&id).cloned());
                self.change_memory(|memory| memory.follow(scope, cause.as_ref()));
            }
            ToCompiler::Arrived(arrival) => self.arrive(arrival),
            ToCompiler::Edited(introduction) => {
                if let Err(error) = self.follow_edit(&introduction) {
                    let warning = format!("Lines cannot see the edit ({error}) until `:relaunch`.");
                    self.outbox.runtime.send(ToGame::Warn(warning));
                }
            }
            ToCompiler::ResetItems => self.change_memory(Memory::reset_items),
            ToCompiler::LiteralWidths(library, widths) => {
                if let Some(loaded) = self.outbox.sent().libraries.get(&library) {
                    loaded.compiled.widths.get_or_init(|| widths);
                }
            }
            ToCompiler::Release(lines) => {
                lines.iter().for_each(|id| _ = self.outbox.sent().lines.remove(id));
            }
            ToCompiler::Scan(cause) => match &self.reloader {
                Some(reloader) => reloader.send(cause),
                None => {
                    let reason =
                        "the console's reloading thread could not be started; restart the game";
                    self.outbox.runtime.send(ToGame::Scanned(cause, Err(reason.into())));
                }
            },
            ToCompiler::GameIsOn { core } => {
                self.games_core.set(Some(core));
                // The reloader starts work by itself when a file is saved, so it is moved off the
                // game's core at once.
                self.reloader.iter().for_each(|reloader| reloader.avoid(core));
            }
        }
    }
}
