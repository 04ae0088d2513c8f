//! The session, which takes the front ends' requests and answers them in order.

mod clients;
mod commands;
mod completion;
mod introduction;
mod launched;
mod queue;
mod reloader;
mod stdio;
mod tuning;
mod work;

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use sideline_common::channel::COMPILER_VARIABLE;
use sideline_common::messages::build_record::BuildRecord;
use sideline_common::messages::game::{ExposedName, Introduction};
use sideline_common::messages::line::Purpose;
use sideline_common::messages::reload::Order;
use sideline_common::messages::{ClientId, Question};
use sideline_common::text::limits::check_unfinished;

use self::commands::{Added, Commands, Handler, Starter};
use self::completion::{LiveNames, NameSource};
pub use self::introduction::{usual_cache_folder, usual_data_folder};
use self::queue::{Asker, Queued, TaskEnding};
use self::reloader::Reloader;
pub use self::stdio::{Controls, serve_stdio};
use self::work::Work;
use crate::live::attach::Server;
use crate::live::inspect::Inspector;
use crate::live::link::{Link, StartCompiler, Waker};
use crate::live::load::origin::{Origin, SCRIPTS_FOLDER};
use crate::live::protocol::Standing;
use crate::live::run::reflection::Reflection;
use crate::live::run::runner::Runner;
use crate::live::saved::UserData;
use crate::live::undo::History;
use crate::live::{command_text, guard};
use crate::scripts::ScriptHost;
use crate::types::inspection::Query;
use crate::types::interrupter::Interrupter;
use crate::types::options::Options;
use crate::types::pin::{Pin, PinKind};
use crate::types::playback::Playback;
use crate::types::reply::{Pending, Reply, Request, Status};
use sideline_common::messages::project::Project;

pub type Description = crate::types::description::Description<BuildRecord>;

pub struct Session<State> {
    record: &'static BuildRecord,
    names: Vec<ExposedName>,
    commands: Commands<State>,
    user: UserData,
    waker: Waker,
    runner: Runner,
    reflection: Reflection,
    inspector: Inspector,
    history: History,
    /// For `:await`: the end of the task that the line under way may start, and those that are running.
    awaited: Option<TaskEnding>,
    tasks: Vec<(Queued, TaskEnding)>,
    /// The fields of each struct of the workspace, and those of `self` at the frame point.
    fields: BTreeMap<String, Vec<(String, String)>>,
    own_fields: Vec<String>,
    reloader: Reloader,
    queue: VecDeque<Queued>,
    /// Completion requests bypass the queue. They wait only for a poll, which provides the game's
    /// state.
    completions: Vec<(ClientId, String, Sender<Reply>)>,
    queries: Vec<(Box<Query>, Sender<Reply>)>,
    name_sources: BTreeMap<String, NameSource<State>>,
    server: Option<Server>,
    /// Tells what a game under `sideline run` is doing.
    playback: Option<Box<dyn Fn() -> Playback>>,
    has_polled: bool,
    last_poll: Instant,
    /// Whether the start-up file is still running. Saved pins wait for it, because they may use
    /// what it defines.
    is_starting_up: bool,
}

impl<State: 'static> Session<State> {
    pub fn new(
        description: Description,
        options: Options,
        compiler: Option<StartCompiler>,
        scripts: &ScriptHost,
    ) -> Self {
        let game = introduction::introduce::<State>(&description, &options);
        let folder = introduction::data_folder(&options, game.record.package);
        let address = std::env::var_os(COMPILER_VARIABLE).filter(|address| !address.is_empty());
        let connect = |game, waker| Link::open(game, address.map(Into::into), compiler, waker);
        Self::with(game, connect, UserData::load(folder.as_deref()), scripts)
    }

    fn with(
        game: Introduction,
        connect: impl FnOnce(Introduction, Waker) -> Link,
        mut user: UserData,
        scripts: &ScriptHost,
    ) -> Self {
        let waker = Waker::default();
        let (record, names, folders) = (game.record, game.names.clone(), &game.folders);
        let reloader = Reloader::new(folders.has_reloadable());
        folders.scripts.iter().for_each(|folder| _ = SCRIPTS_FOLDER.set(folder.clone()));
        let Project { fields, ecs_types, .. } = game.project.clone().unwrap_or_default();
        let runner = Runner::new(connect(game, waker.clone()));
        let (guard, supervisor) = (runner.guard.clone(), &scripts.services.hub().supervisor);
        let frame = supervisor.frame.clone();
        let _ = supervisor.guard.set(Box::new(move |body| {
            guard.run_in_frame(guard::NO_LINE, &frame, body).map_err(|error| error.report())
        }));
        let _ = scripts.services.scheduler().describe_call_site.set(Origin::describe_briefly);
        let _ = scripts.services.registry.check_command_name.set(command_text::check_free_name);
        let startup = user
            .startup_file
            .take()
            .map(|file| Queued::new(Work::read(file, &waker), Asker::Nobody));
        Self {
            record,
            names,
            reloader,
            commands: Commands::new(),
            user,
            waker,
            runner,
            reflection: Reflection::default(),
            inspector: Inspector::new(ecs_types),
            history: History::default(),
            awaited: None,
            tasks: Vec::new(),
            fields,
            own_fields: Vec::new(),
            queries: Vec::new(),
            is_starting_up: startup.is_some(),
            queue: startup.into_iter().collect(),
            completions: Vec::new(),
            name_sources: BTreeMap::new(),
            server: None,
            playback: None,
            has_polled: false,
            last_poll: Instant::now(),
        }
    }

    pub fn submit(&mut self, request: Request) -> Pending {
        self.submit_as(0, Asker::Local, request)
    }

    fn submit_for_client(&mut self, client: ClientId, request: Request) -> Pending {
        self.submit_as(client, Asker::Client, request)
    }

    fn submit_as(
        &mut self,
        client: ClientId,
        asker: fn(Sender<Reply>) -> Asker,
        request: Request,
    ) -> Pending {
        let (reply_to, reply) = mpsc::channel();
        match request {
            Request::Draft(source) => {
                // A command has nothing to build, but must still replace the previous draft.
                let source = Some(work::without_bom(&source))
                    .filter(|source| command_text::split(source).is_none());
                let text = self.runner.text(source.unwrap_or_default(), Purpose::Line);
                self.runner.link.ask_for(Question::Draft(client, text), reply_to);
                // A line that changes the game cannot run until the game's types are known.
                if source.is_some_and(|it| it.contains(['=', '('])) {
                    let _ = self.reflection.prepare_roots(&self.runner);
                }
            }
            Request::Complete(text) => self.completions.push((client, text, reply_to)),
            Request::Inspect(query) => self.queries.push((query, reply_to)),
            Request::Reload => {
                self.enqueue(Work::Reload(Some(Order::Scan { is_command: false })), asker(reply_to))
            }
            Request::Eval(source) => self.enqueue(Work::of_text(&source), asker(reply_to)),
        }
        Pending(reply)
    }

    pub fn run(&mut self, line: &str) {
        self.enqueue(Work::of_text(line), Asker::Nobody);
    }

    pub fn interrupter(&self) -> Interrupter {
        let (interrupt, waker) = (self.runner.guard.watchdog.interrupter(), self.waker.clone());
        Interrupter::new(move || {
            interrupt();
            waker.wake();
        })
    }

    pub fn set_waker(&mut self, wake: Box<dyn Fn() + Send>) {
        self.waker.set(wake);
    }

    pub fn add_command(&mut self, name: &str, help: &str, handler: Handler<State>) {
        self.commands.add(name, help, Added::Plain(handler));
    }

    pub fn add_errand(&mut self, name: &str, help: &str, starter: Starter<State>) {
        self.commands.add(name, help, Added::Slow(starter));
    }

    pub fn add_names(&mut self, root: &str, source: NameSource<State>) {
        self.name_sources.insert(root.to_owned(), source);
    }

    pub fn add_example(&mut self, line: &str) {
        self.commands.add_example(line);
    }

    pub fn shut_down(&mut self) {
        self.user.shut_down();
    }

    pub fn history(&self) -> &[String] {
        self.user.history()
    }

    pub fn remember(&mut self, line: &str) {
        self.user.remember(line);
    }

    pub fn bound_to(&self, key: &str) -> Option<&str> {
        self.user.binds.get(key).map(String::as_str)
    }

    pub fn pins(&self) -> &[Pin] {
        &self.user.pins.shown
    }

    pub fn poll(&mut self, state: &mut State, scripts: &mut ScriptHost) {
        if !std::mem::replace(&mut self.has_polled, true) {
            guard::install_hook();
            crate::types::logging::install_if_there_is_none();
            self.reloader.begin(true, &self.runner.link);
        }
        let last_poll = std::mem::replace(&mut self.last_poll, Instant::now());
        if self.runner.guard.watchdog.was_interrupted_since(last_poll) {
            self.reloader.stop_waiting();
        }
        self.reloader.poll(state, scripts, &self.runner.link);
        if !self.reloader.is_starting() {
            scripts.announce_ready(state);
        }
        self.answer(state, scripts);
        self.serve_clients(state, scripts);
    }

    fn answer(&mut self, state: &mut State, scripts: &mut ScriptHost) {
        self.answer_in_turn(state, scripts);
        self.answer_awaited();
        for (query, reply_to) in std::mem::take(&mut self.queries) {
            let _ = reply_to.send(self.inspect(&query, state, scripts));
        }
        while !self.completions.is_empty() {
            let (client, text, reply_to) = self.completions.remove(0);
            let (sources, commands) = (&self.name_sources, &self.commands);
            let live = LiveNames { state, sources, commands, scripts, user: &self.user };
            match check_unfinished(&text).map(|()| live.complete(&text)) {
                Err(refusal) => _ = reply_to.send(Reply::failed(Status::Refused, refusal.reason)),
                Ok(Some(reply)) => _ = reply_to.send(Reply::of(reply)),
                Ok(None) => {
                    let text = self.runner.text(&text, Purpose::Line);
                    self.runner.link.ask_for(Question::Complete(client, text), reply_to);
                }
            }
        }
    }

    pub fn run_pins(&mut self, state: &mut State, scripts: &mut ScriptHost) {
        self.run_pins_if(|_| true, state, scripts);
    }

    fn run_pins_if(
        &mut self,
        is_due: fn(PinKind) -> bool,
        state: &mut State,
        scripts: &mut ScriptHost,
    ) {
        self.is_starting_up &= !self.queue.is_empty();
        if !self.user.pins.shown.is_empty() && !self.is_starting_up {
            self.user.pins.update(is_due, state, &mut scripts.services, &mut self.runner);
        }
    }

    fn standing(&self, wants_history: bool) -> Standing {
        Standing {
            pins: self.pins().to_vec(),
            binds: self.user.binds.clone(),
            history: wants_history.then(|| self.history().to_vec()),
            playback: self.playback.as_ref().map(|ask| ask()),
            freshness: None,
            constants: self.user.tuned.constants().collect(),
        }
    }
}
