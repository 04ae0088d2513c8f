//! All that the console does for a request. The queue answers them one after another.

mod clients;
mod queue;
mod work;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use self::queue::{Asker, Queued};
use self::work::Work;
use crate::attach::Server;
use crate::blueprint::Blueprint;
use crate::commands::{self, Added, Commands, Handler, Starter};
use crate::complete::{LiveNames, NameSource};
use crate::description::Description;
use crate::guard;
use crate::interrupter::Interrupter;
use crate::line::Purpose;
use crate::options::Options;
use crate::origin::Origin;
use crate::pin::Pin;
use crate::reload::{Order, Reloader};
use crate::reply::{Pending, Reply, Request, Status};
use crate::runner::Runner;
use crate::stage::Stage;
use crate::user::User;
use crate::worker::{Waker, Worker};

/// The second is for a line's second attempt, or a line that follows at once.
const WAITING_COMPILERS: usize = 2;

pub struct Prompt<State> {
    blueprint: Arc<Blueprint>,
    commands: Commands<State>,
    pub user: User,
    waker: Waker,
    runner: Runner,
    /// A worker of its own, so that no draft waits for rustdoc.
    completer: Worker,
    pub reloader: Reloader,
    queue: VecDeque<Queued>,
    /// They wait for the game to be at hand, and for nothing else.
    completions: Vec<(String, Sender<Reply>)>,
    name_sources: BTreeMap<String, NameSource<State>>,
    server: Option<Server>,
    has_polled: bool,
    /// Saved pins wait for it, since they may use what it defines.
    is_starting_up: bool,
}

impl<State: 'static> Prompt<State> {
    pub fn new(description: Description, options: Options, stage: &Stage) -> Self {
        let (blueprint, waker) = (Arc::new(Blueprint::new::<State>(description)), Waker::default());
        let worker =
            |waiting| Worker::start(blueprint.clone(), options.clone(), waker.clone(), waiting);
        let (runner, completer) = (Runner::new(worker(WAITING_COMPILERS)), worker(0));
        let (guard, supervisor) = (runner.guard.clone(), &stage.services.hub().supervisor);
        let frame = supervisor.frame.clone();
        let _ = supervisor.guard.set(Box::new(move |body| {
            guard.run_in_frame(guard::NO_LINE, &frame, body).map_err(|mishap| mishap.report())
        }));
        let _ = stage.services.scheduler().describe_place.set(Origin::describe_briefly);
        let _ = stage.services.desk.check_command_name.set(commands::check_free_name);
        let mut user = User::load(options.data_folder(blueprint.recipe.package).as_deref());
        let startup = user
            .startup_file
            .take()
            .map(|file| Queued::new(Work::read(file, &waker), Asker::Nobody));
        Self {
            reloader: Reloader::start(blueprint.clone(), options, waker.clone()),
            blueprint,
            commands: Commands::new(),
            user,
            waker,
            runner,
            completer,
            is_starting_up: startup.is_some(),
            queue: startup.into_iter().collect(),
            completions: Vec::new(),
            name_sources: BTreeMap::new(),
            server: None,
            has_polled: false,
        }
    }

    pub fn submit(&mut self, request: Request) -> Pending {
        self.submit_as(Asker::Local, request)
    }

    pub fn submit_for_client(&mut self, request: Request) -> Pending {
        self.submit_as(Asker::Client, request)
    }

    fn submit_as(&mut self, asker: fn(Sender<Reply>) -> Asker, request: Request) -> Pending {
        let (reply_to, reply) = mpsc::channel();
        match request {
            Request::Draft(source) => {
                // A command has nothing to build, but still replaces the draft before it.
                let source = Some(work::without_bom(&source))
                    .filter(|source| commands::split(source).is_none());
                return Pending(
                    self.runner
                        .worker
                        .draft(self.runner.typed(source.unwrap_or_default(), Purpose::Line)),
                );
            }
            Request::Complete(text) => self.completions.push((text, reply_to)),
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

    pub fn poll(&mut self, state: &mut State, stage: &mut Stage) {
        if !std::mem::replace(&mut self.has_polled, true) {
            guard::install_hook();
            crate::logging::install_if_there_is_none();
            self.reloader.begin(true);
        }
        self.reloader.poll(state, stage);
        if !self.reloader.is_starting() {
            stage.announce_ready(state);
        }
        self.answer(state, stage);
        self.serve_clients(state, stage);
    }

    fn answer(&mut self, state: &mut State, stage: &mut Stage) {
        self.answer_in_turn(state, stage);
        while !self.completions.is_empty() {
            let (text, reply_to) = self.completions.remove(0);
            let (sources, commands, memory) =
                (&self.name_sources, &self.commands, &self.runner.memory);
            let live = LiveNames { state, sources, commands, stage, memory, user: &self.user };
            match crate::line::check_unfinished(&text).map(|()| live.complete(&text)) {
                Err(refusal) => _ = reply_to.send(Reply::failed(Status::Refused, refusal.reason)),
                Ok(Some(reply)) => _ = reply_to.send(reply),
                Ok(None) => {
                    self.completer.ask(self.runner.typed(&text, Purpose::Line), false, reply_to)
                }
            }
        }
    }

    pub fn run_pins(&mut self, state: &mut State, stage: &mut Stage) {
        self.is_starting_up &= !self.queue.is_empty();
        if !self.user.pins.shown.is_empty() && !self.is_starting_up {
            self.user.pins.update(state, &mut stage.services, &mut self.runner);
        }
    }
}
