use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::Instant;

use sideline_api::runtime::output::{self, Output, OutputKind};
use sideline_api::runtime::{Context, Expose};
use sideline_api::{DebugDraw, Resources};

use crate::blueprint::Blueprint;
use crate::builder::{Built, Line};
use crate::commands::{self, Commands};
use crate::guard::{self, guarded};
use crate::options::Options;
use crate::recipe::Recipe;
use crate::reply::{Build, Pending, Reply, Request, Status};
use crate::worker::Worker;

/// How many texts can run again without a word to the building thread.
const MOST_RECENT_LINES: usize = 1024;

/// A console for a game whose state is a `State`. Make one with [`console!`](crate::console).
///
/// It stays on the game's thread. Printing and logging are process-wide, so a process has one.
pub struct Console<State> {
    blueprint: Arc<Blueprint>,
    context: Context,
    commands: Commands<State>,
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

    /// Queues a request. It is answered during a later [`update`](Self::update).
    pub fn submit(&mut self, request: Request) -> Pending {
        let Request::Eval(source) = request;
        // An editor may have put a byte order mark before pasted text.
        let source = source.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(source);
        let (reply_to, reply) = mpsc::channel();
        self.queue.push_back(Queued { source, asked_at: Instant::now(), reply_to, building: None });
        self.start_building();
        Pending(reply)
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
            first.building = Some(self.worker.build(first.source.clone()));
        }
    }

    fn answer_first(&mut self, state: &mut State) -> Option<Reply> {
        let first = self.queue.front()?;
        if let Some(command) = commands::split(&first.source) {
            let run = || self.commands.run(command, state, &mut self.context, &self.blueprint);
            return Some(match guarded(run) {
                Ok(Ok(text)) if text.is_empty() => Reply::default(),
                Ok(Ok(text)) => {
                    output::write_row(OutputKind::Print, format_args!("{}", text.trim_end()));
                    Reply::default()
                }
                Ok(Err(reason)) => Reply::failed(Status::Error, reason),
                Err(panicked) => Reply::failed(
                    Status::Panic,
                    format!("the command panicked: {}", panicked.message),
                ),
            });
        }
        let (line, build) = match first.building.as_ref().map(Receiver::try_recv) {
            None => (self.recent.get(&first.source)?.clone(), Build::Cached),
            Some(Ok(Built::Line(line, build))) => (line, build),
            Some(Ok(Built::Reply(reply))) => return Some(reply),
            Some(Err(TryRecvError::Empty)) => return None,
            Some(Err(TryRecvError::Disconnected)) => {
                let reason = "the console's building thread could not be started; restart the game";
                return Some(Reply::failed(Status::Refused, reason));
            }
        };
        if first.building.is_some() && line.generated.is_reusable {
            if self.recent.len() == MOST_RECENT_LINES {
                self.recent.clear();
            }
            self.recent.insert(first.source.clone(), line.clone());
        }
        Some(Reply { build, ..crate::run::run(&line, state, &mut self.context) })
    }
}

impl<State> Drop for Console<State> {
    fn drop(&mut self) {
        // One at a time, since each may be a value whose `Drop` was typed at the prompt.
        for (name, _) in self.context.resources.list() {
            let _ = guarded(|| self.context.resources.remove(&name));
        }
    }
}
