//! Requests on their way to being answered, one after another.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use sideline_api::runtime::output::{self, OutputKind};
use sideline_api::runtime::{Expose, Member};

use crate::blueprint::Blueprint;
use crate::builder::Built;
use crate::code::Line;
use crate::commands::{self, Commands, Handler, Reach};
use crate::complete::{LiveNames, NameSource};
use crate::guard::{self, Guard, NO_LINE};
use crate::line::Typed;
use crate::memory::Memory;
use crate::options::Options;
use crate::recipe::Recipe;
use crate::reload::{Order, Reloader};
use crate::reply::{Build, Pending, Reply, Request, Status};
use crate::settings::Settings;
use crate::stage::Stage;
use crate::worker::{Waker, Worker};

/// The second is for a line's second attempt, or a line that follows at once.
const WAITING_COMPILERS: usize = 2;

/// How many texts can run again without a word to the building thread.
const MOST_RECENT_LINES: usize = 1024;
const LONGEST_RECENT_LINE: usize = 4096;

pub struct Prompt<State> {
    blueprint: Arc<Blueprint>,
    commands: Commands<State>,
    settings: Settings,
    memory: Arc<Memory>,
    guard: Rc<Guard>,
    /// Owns what lines subscribe to.
    member: Rc<Member>,
    waker: Waker,
    worker: Worker,
    /// Another, so that no draft waits for rustdoc.
    completer: Worker,
    pub reloader: Reloader,
    queue: VecDeque<Queued>,
    /// They wait for the game to be at hand, and for nothing else.
    completions: Vec<(String, Sender<Reply>)>,
    name_sources: BTreeMap<String, NameSource<State>>,
    recent: HashMap<String, Arc<Line>>,
    has_polled: bool,
}

/// A request that has not been answered.
struct Queued {
    work: Work,
    asked_at: Instant,
    reply_to: Sender<Reply>,
}

enum Work {
    Line {
        source: String,
        building: Option<Receiver<Built>>,
    },
    Command(String),
    Type(Receiver<Built>),
    Docs(Receiver<Reply>),
    /// The order is taken out when it is given.
    Reload(Option<Order>),
}

impl<State: Expose> Prompt<State> {
    pub fn new(
        recipe: &'static Recipe,
        state: &str,
        prelude: Option<&str>,
        options: Options,
        stage: &Stage,
    ) -> Self {
        let blueprint = Arc::new(Blueprint::new::<State>(recipe, state, prelude));
        let (settings, waker) = (Settings::default(), Waker::default());
        let guard = Rc::new(Guard::new(settings.timeout));
        let for_members = guard.clone();
        let _ = stage.services.hub().supervisor.guard.set(Box::new(move |body| {
            for_members.run(NO_LINE, body).map_err(|mishap| mishap.report())
        }));
        Self {
            worker: Worker::start(
                blueprint.clone(),
                options.clone(),
                waker.clone(),
                WAITING_COMPILERS,
            ),
            completer: Worker::start(blueprint.clone(), options.clone(), waker.clone(), 0),
            reloader: Reloader::start(blueprint.clone(), options, waker.clone()),
            blueprint,
            commands: Commands::new(),
            settings,
            memory: Arc::default(),
            guard,
            member: Member::new(None, None),
            waker,
            queue: VecDeque::new(),
            completions: Vec::new(),
            name_sources: BTreeMap::new(),
            recent: HashMap::new(),
            has_polled: false,
        }
    }
}

impl<State: 'static> Prompt<State> {
    pub fn submit(&mut self, request: Request) -> Pending {
        // An editor may have put a byte order mark before pasted text.
        let clean = |source: String| source.trim_start_matches('\u{feff}').to_owned();
        let work = match request {
            Request::Draft(source) => {
                // A command has nothing to build, but still replaces the draft before it.
                let source = Some(clean(source)).filter(|source| commands::split(source).is_none());
                return Pending(self.worker.draft(self.typed(source.unwrap_or_default())));
            }
            Request::Complete(text) => {
                let (reply_to, reply) = mpsc::channel();
                self.completions.push((text, reply_to));
                return Pending(reply);
            }
            Request::Reload => Work::Reload(Some(Order::Scan { is_command: false })),
            Request::Eval(source) => match clean(source) {
                source if commands::split(&source).is_some() => Work::Command(source),
                source => Work::Line { source, building: None },
            },
        };
        let (reply_to, reply) = mpsc::channel();
        self.queue.push_back(Queued { work, asked_at: Instant::now(), reply_to });
        self.start_building();
        Pending(reply)
    }

    pub fn set_waker(&mut self, wake: Box<dyn Fn() + Send>) {
        self.waker.set(wake);
    }

    pub fn add_command(&mut self, name: &str, help: &str, handler: Handler<State>) {
        self.commands.add(name, help, handler);
    }

    pub fn add_names(&mut self, root: &str, source: NameSource<State>) {
        self.name_sources.insert(root.to_owned(), source);
    }

    pub fn add_example(&mut self, line: &str) {
        self.commands.add_example(line);
    }

    pub fn poll(&mut self, state: &mut State, stage: &mut Stage) {
        if !std::mem::replace(&mut self.has_polled, true) {
            guard::install_hook();
            crate::logging::install_if_there_is_none();
            self.reloader.begin(true);
        }
        self.reloader.poll(state, stage);
        while let Some(reply) = self.answer_first(state, stage)
            && let Some(queued) = self.queue.pop_front()
        {
            stage.settle(state);
            let reply =
                Reply { output: output::take(), elapsed: queued.asked_at.elapsed(), ..reply };
            let _ = queued.reply_to.send(reply);
            self.start_building();
        }
        while !self.completions.is_empty() {
            let (text, reply_to) = self.completions.remove(0);
            let (sources, commands, memory) = (&self.name_sources, &self.commands, &self.memory);
            let live = LiveNames { state, sources, commands, stage, memory };
            match crate::line::check_size(&text).map(|()| live.complete(&text)) {
                Err(refusal) => _ = reply_to.send(Reply::failed(Status::Refused, refusal.reason)),
                Ok(Some(reply)) => _ = reply_to.send(reply),
                Ok(None) => self.completer.ask(self.typed(text), false, reply_to),
            }
        }
    }

    fn typed(&self, source: String) -> Typed {
        Typed {
            source,
            allows_unsafe: self.settings.allows_unsafe,
            asks_type: false,
            memory: self.memory.clone(),
        }
    }

    /// Only the first in the queue is built: what comes before it may change what it means.
    fn start_building(&mut self) {
        let typed = self.typed(String::new());
        match self.queue.front_mut().map(|first| &mut first.work) {
            Some(Work::Line { source, building: building @ None })
                if !self.recent.contains_key(source) =>
            {
                *building = Some(self.worker.build(Typed { source: source.clone(), ..typed }));
            }
            Some(Work::Reload(order)) => {
                order.take().into_iter().for_each(|order| self.reloader.ask(order))
            }
            _ => {}
        }
    }

    fn answer_first(&mut self, state: &mut State, stage: &mut Stage) -> Option<Reply> {
        let (source, building) = match &self.queue.front()?.work {
            Work::Line { source, building } => (source, building),
            // It may be about a script, or be a plugin's own.
            Work::Command(_) if self.reloader.is_starting() => return None,
            Work::Command(source) => return self.run_command(&source.clone(), state, stage),
            Work::Type(building) => return Some(as_command(building.try_recv().ok()?.reply)),
            Work::Docs(reply) => return Some(as_command(reply.try_recv().ok()?)),
            Work::Reload(_) => return self.reloader.take_reply(),
        };
        let Built { reply: built, line } = match building {
            Some(building) => building.try_recv().ok()?,
            None => {
                let line = self.recent.get(source)?.clone();
                let diagnostics = line.code.compiled.warnings.clone();
                Built {
                    reply: Reply { build: Build::Cached, diagnostics, ..Reply::default() },
                    line: Some(line),
                }
            }
        };
        let Some(line) = line else { return Some(built) };
        let is_plain = line.generated.is_reusable && line.generated.remarks.is_empty();
        if building.is_some() && is_plain && source.len() <= LONGEST_RECENT_LINE {
            if self.recent.len() == MOST_RECENT_LINES {
                self.recent.clear();
            }
            self.recent.insert(source.clone(), line.clone());
        }
        let (services, before) = (&mut stage.services, self.memory.clone());
        let mut reply = services.hub().supervisor.on_behalf_of(Some(self.member.clone()), || {
            let reply = crate::run::run(&line, state, services, &self.guard);
            let has_ended = reply.status == Status::Ok;
            Memory::absorb(
                &mut self.memory,
                &line.generated,
                has_ended,
                &mut services.variables,
                &self.guard,
            );
            reply
        });
        if !Arc::ptr_eq(&before, &self.memory) {
            self.recent.clear();
        }
        reply.diagnostics.extend(built.diagnostics);
        Some(Reply { build: built.build, ..reply })
    }

    /// `None` if it has become work for another thread.
    fn run_command(&mut self, source: &str, state: &mut State, stage: &mut Stage) -> Option<Reply> {
        let (command, before) = (commands::split(source)?, self.settings);
        let (memory, guard) = (self.memory.clone(), self.guard.clone());
        let ended = guard.run(NO_LINE, || {
            let Self { settings, memory, guard, blueprint, .. } = self;
            self.commands.run(command, state, Reach { stage, settings, memory, guard, blueprint })
        });
        self.guard.timeout.set(self.settings.timeout);
        if before.allows_unsafe != self.settings.allows_unsafe
            || !Arc::ptr_eq(&memory, &self.memory)
        {
            self.recent.clear();
        }
        Some(match ended {
            Ok(Ok(commands::Done::Ordered(order))) => {
                self.queue.front_mut()?.work = Work::Reload(Some(order));
                self.start_building();
                return self.reloader.take_reply();
            }
            Ok(Ok(commands::Done::Asked(source))) => {
                let building = self.worker.build(Typed { asks_type: true, ..self.typed(source) });
                self.queue.front_mut()?.work = Work::Type(building);
                return None;
            }
            Ok(Ok(commands::Done::LookedUp(item))) => {
                let (done, reply) = mpsc::channel();
                self.completer.ask(self.typed(item), true, done);
                self.queue.front_mut()?.work = Work::Docs(reply);
                return None;
            }
            Ok(Ok(commands::Done::Said(text))) => {
                if !text.is_empty() {
                    output::write_row(OutputKind::Print, format_args!("{}", text.trim_end()));
                }
                Reply::default()
            }
            Ok(Err(reason)) => Reply::failed(Status::Error, reason),
            Err(mishap) => Reply::failed(
                mishap.status,
                format!("the command {}: {}", mishap.verb(), mishap.reason),
            ),
        })
    }
}

/// A command's text is output.
fn as_command(mut reply: Reply) -> Reply {
    reply.value.take().inspect(|text| output::write_row(OutputKind::Print, format_args!("{text}")));
    reply
}
