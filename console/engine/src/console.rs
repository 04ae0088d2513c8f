use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use sideline_api::runtime::output::{self, Output, OutputKind};
use sideline_api::runtime::{Context, Expose};
use sideline_api::{DebugDraw, Resources};

use crate::blueprint::Blueprint;
use crate::builder::Built;
use crate::code::Line;
use crate::commands::{self, Commands};
use crate::guard::{self, Guard, NO_LINE};
use crate::line::Typed;
use crate::options::Options;
use crate::recipe::Recipe;
use crate::reply::{Build, Pending, Reply, Request, Status};
use crate::settings::Settings;
use crate::worker::Worker;

/// How many texts can run again without a word to the building thread.
const MOST_RECENT_LINES: usize = 1024;
const LONGEST_RECENT_LINE: usize = 4096;

/// A console for a game whose state is a `State`. Make one with [`console!`](crate::console).
///
/// It stays on the game's thread. Printing and logging are process-wide, so a process has one.
pub struct Console<State> {
    blueprint: Arc<Blueprint>,
    context: Context,
    commands: Commands<State>,
    settings: Settings,
    guard: Guard,
    worker: Worker,
    queue: VecDeque<Queued>,
    recent: HashMap<String, Arc<Line>>,
    has_updated: bool,
}

/// A request that has not been answered.
struct Queued {
    source: String,
    asked_at: Instant,
    reply_to: Sender<Reply>,
    building: Option<Receiver<Built>>,
}

impl<State: Expose> Console<State> {
    #[doc(hidden)]
    pub fn __new(
        recipe: &'static Recipe,
        state: &str,
        prelude: Option<&str>,
        options: Option<Options>,
    ) -> Self {
        let blueprint = Arc::new(Blueprint::new::<State>(recipe, state, prelude));
        Self {
            worker: Worker::start(blueprint.clone(), options.unwrap_or_default()),
            blueprint,
            context: Context::default(),
            commands: Commands::new(),
            settings: Settings::default(),
            guard: Guard::new(),
            queue: VecDeque::new(),
            recent: HashMap::new(),
            has_updated: false,
        }
    }
}

impl<State: 'static> Console<State> {
    /// Call once a frame. Runs the lines that are ready, in the order given, and never waits for
    /// one that is not. `dt` is the game time since the last call, in seconds.
    pub fn update(&mut self, state: &mut State, dt: f32) {
        self.context.advance(dt);
        self.answer_requests(state);
    }

    /// Queues a request. A line is answered during a later [`update`](Self::update), and a draft
    /// when it has been built.
    pub fn submit(&mut self, request: Request) -> Pending {
        // An editor may have put a byte order mark before pasted text.
        let clean = |source: String| source.trim_start_matches('\u{feff}').to_owned();
        match request {
            Request::Eval(source) => {
                let (reply_to, reply) = mpsc::channel();
                self.queue.push_back(Queued {
                    source: clean(source),
                    asked_at: Instant::now(),
                    reply_to,
                    building: None,
                });
                self.start_building();
                Pending(reply)
            }
            Request::Draft(source) => {
                // A command has nothing to build, but still replaces the draft before it.
                let source = Some(clean(source)).filter(|source| commands::split(source).is_none());
                Pending(self.worker.draft(Typed {
                    source: source.unwrap_or_default(),
                    allows_unsafe: self.settings.allows_unsafe,
                }))
            }
        }
    }

    /// Takes what was printed or logged since the last reply or the last call.
    pub fn take_output(&mut self) -> Vec<Output> {
        output::take()
    }

    /// For a loop that sleeps: `wake` is called, on another thread, when a build has finished and
    /// [`update`](Self::update) has something to do.
    pub fn set_waker(&mut self, wake: impl Fn() + Send + 'static) {
        self.worker.set_waker(Box::new(wake));
    }

    /// Adds `:name`, or replaces it. `run` gets the text after the name, and gives the text to
    /// show or the reason that it failed.
    pub fn add_command(
        &mut self,
        name: &str,
        help: &str,
        run: impl FnMut(&mut State, &str) -> Result<String, String> + 'static,
    ) {
        self.commands.add(name, help, Box::new(run));
    }

    /// Adds a line for `:help` to suggest.
    pub fn add_example(&mut self, line: &str) {
        self.commands.add_example(line);
    }

    /// The registry that lines know as `resources`.
    pub fn resources(&mut self) -> &mut Resources {
        &mut self.context.resources
    }

    /// What lines know as `draw`. The game draws into it too, and its renderer drains it.
    pub fn draw(&mut self) -> &mut DebugDraw {
        &mut self.context.draw
    }

    /// The part of an update that does not let time pass.
    pub(crate) fn answer_requests(&mut self, state: &mut State) {
        if !std::mem::replace(&mut self.has_updated, true) {
            guard::install_hook();
            crate::logging::install_if_there_is_none();
        }
        while let Some(reply) = self.answer_first(state)
            && let Some(queued) = self.queue.pop_front()
        {
            let reply =
                Reply { output: output::take(), elapsed: queued.asked_at.elapsed(), ..reply };
            let _ = queued.reply_to.send(reply);
            self.start_building();
        }
    }

    /// Only the first in the queue is built: a command before it may change what it means.
    fn start_building(&mut self) {
        if let Some(first @ Queued { building: None, .. }) = self.queue.front_mut()
            && commands::split(&first.source).is_none()
            && !self.recent.contains_key(&first.source)
        {
            let typed =
                Typed { source: first.source.clone(), allows_unsafe: self.settings.allows_unsafe };
            first.building = Some(self.worker.build(typed));
        }
    }

    fn answer_first(&mut self, state: &mut State) -> Option<Reply> {
        let first = self.queue.front()?;
        if commands::split(&first.source).is_some() {
            return self.run_command(&first.source.clone(), state);
        }
        let Built { reply: built, line } = match &first.building {
            Some(building) => building.try_recv().ok()?,
            None => {
                let line = self.recent.get(&first.source)?.clone();
                let diagnostics = line.code.compiled.warnings.clone();
                Built {
                    reply: Reply { build: Build::Cached, diagnostics, ..Reply::default() },
                    line: Some(line),
                }
            }
        };
        let Some(line) = line else { return Some(built) };
        if first.building.is_some()
            && line.generated.is_reusable
            && first.source.len() <= LONGEST_RECENT_LINE
        {
            if self.recent.len() == MOST_RECENT_LINES {
                self.recent.clear();
            }
            self.recent.insert(first.source.clone(), line.clone());
        }
        let mut reply =
            crate::run::run(&line, state, &mut self.context, &self.guard, self.settings.timeout);
        reply.diagnostics.extend(built.diagnostics);
        Some(Reply { build: built.build, ..reply })
    }

    fn run_command(&mut self, source: &str, state: &mut State) -> Option<Reply> {
        let (command, before) = (commands::split(source)?, self.settings);
        let run = || {
            self.commands.run(
                command,
                state,
                &mut self.context,
                &mut self.settings,
                &self.blueprint,
            )
        };
        let ended = self.guard.run(NO_LINE, before.timeout, run);
        if before.allows_unsafe != self.settings.allows_unsafe {
            self.recent.clear();
        }
        Some(match ended {
            Ok(Ok(text)) if text.is_empty() => Reply::default(),
            Ok(Ok(text)) => {
                output::write_row(OutputKind::Print, format_args!("{}", text.trim_end()));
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

impl<State> Drop for Console<State> {
    fn drop(&mut self) {
        // One at a time, since each may be a value whose `Drop` was typed at the prompt.
        for (name, _) in self.context.resources.list() {
            let _ = self
                .guard
                .run(NO_LINE, self.settings.timeout, || self.context.resources.remove(&name));
        }
    }
}
