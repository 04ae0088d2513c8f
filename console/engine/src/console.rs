//! The console, as the game holds it.

use std::fmt;

use sideline_api::runtime::Lookup;
use sideline_api::runtime::output::{self, Output};
use sideline_api::{
    Context, DebugDraw, Definition, Entities, EntityId, Errand, Events, Resources, Tasks,
};
use sideline_runtime::live::Session;
use sideline_runtime::scripts::ScriptHost;

use crate::integration::Description;
use crate::{EMBEDDED_COMPILER, Endpoint, Interrupter, Options, Pending, Pin, Request};

/// A console for a game whose state is a `State`. Make one with [`console!`](crate::console).
///
/// It stays on the game's thread. Printing and logging are process-wide, so a process has one.
pub struct Console<State> {
    scripts: ScriptHost,
    pub(crate) session: Session<State>,
}

impl<State: 'static> Console<State> {
    /// Makes a console from a description. A game calls [`console!`](crate::console), which does
    /// this. It is public for [an engine's integration](crate::integration).
    pub fn new(description: Description, options: Options) -> Self {
        let scripts = ScriptHost::default();
        Self { session: Session::new(description.0, options, EMBEDDED_COMPILER, &scripts), scripts }
    }

    /// As [`use_entities`](Self::use_entities), for a state that is another crate's type.
    pub fn use_lookup(&mut self, lookup: Lookup) {
        self.scripts.services.scheduler().lookup.set(lookup);
    }

    /// Call once a frame. It does what [`poll`](Self::poll) does, then updates the plugins, the
    /// scripts, the tasks and what is pinned. `dt` is the game time since the last call, in seconds.
    pub fn update(&mut self, state: &mut State, dt: f32) {
        self.scripts.services.advance(dt);
        self.poll(state);
        self.scripts.update(state, dt);
        self.session.run_pins(state, &mut self.scripts);
    }

    /// Runs the lines that are ready, in the order given, swaps in what has been rebuilt, and
    /// delivers events. It never waits, and no time passes: call it between frames if you wish.
    pub fn poll(&mut self, state: &mut State) {
        self.scripts.services.begin_frame();
        self.scripts.settle(state);
        self.session.poll(state, &mut self.scripts);
    }

    /// Queues a request. A line is answered during a later [`update`](Self::update), and a draft
    /// when it has been built.
    pub fn submit(&mut self, request: Request) -> Pending {
        self.session.submit(request)
    }

    /// Queues a line or a command whose value, or error, is to be output like anything printed.
    pub fn run(&mut self, line: &str) {
        self.session.run(line);
    }

    /// A handle with which another thread can stop what is running.
    pub fn interrupter(&self) -> Interrupter {
        self.session.interrupter()
    }

    /// The lines that were [remembered](Self::remember), in this run and before, oldest first.
    pub fn history(&self) -> &[String] {
        self.session.history()
    }

    /// Adds a line that a person has entered to the history.
    pub fn remember(&mut self, line: &str) {
        self.session.remember(line);
    }

    /// The line that `:bind` has given a key, which is written as in `Ctrl+Alt+Shift+F5`.
    pub fn bound_to(&self, key: &str) -> Option<&str> {
        self.session.bound_to(key)
    }

    /// What `:watch`, `:plot`, `:each` and `:tweak` have pinned.
    pub fn pins(&self) -> &[Pin] {
        self.session.pins()
    }

    /// Takes what was printed or logged since the last reply or the last call.
    pub fn take_output(&mut self) -> Vec<Output> {
        output::take()
    }

    /// For a loop that sleeps: `wake` is called, on another thread, whenever
    /// [`poll`](Self::poll) has something to do.
    pub fn set_waker(&mut self, wake: impl Fn() + Send + 'static) {
        self.session.set_waker(Box::new(wake));
    }

    /// Adds `:name`, or replaces it. `run` gets the text after the name, and gives the text to
    /// show or the reason that it failed. A name starts with a letter and has no spaces; any other
    /// is reported, and not added.
    pub fn add_command(
        &mut self,
        name: &str,
        help: &str,
        run: impl FnMut(&mut State, &str) -> Result<String, String> + 'static,
    ) {
        self.session.add_command(name, help, Box::new(run));
    }

    /// As [`add_command`](Self::add_command), for work that the game must not wait for. The command
    /// is answered when its errand has ended.
    pub fn add_errand(
        &mut self,
        name: &str,
        help: &str,
        start: impl FnMut(&mut Context<'_, State>, &str) -> Result<Errand, String> + 'static,
    ) {
        self.session.add_errand(name, help, Box::new(start));
    }

    /// Gives completion the live names for the strings that go to `name`, as in `name["…"]` and
    /// `name.get("…")`. A string that goes anywhere else is offered those of every source.
    pub fn add_names(&mut self, name: &str, source: impl Fn(&State) -> Vec<String> + 'static) {
        self.session.add_names(name, Box::new(source));
    }

    /// Adds a line for `:help` to suggest.
    pub fn add_example(&mut self, line: &str) {
        self.session.add_example(line);
    }

    /// Lets `sideline eval` and `sideline attach` reach this game, through a local socket that only
    /// this user can open. Whoever is attached can run any code. Without the feature `console` it
    /// does nothing.
    pub fn allow_attaching(&mut self) -> std::io::Result<()> {
        self.session.allow_attaching()
    }

    /// The registry that lines know as `resources`.
    pub fn resources(&mut self) -> &mut Resources {
        &mut self.scripts.services.resources
    }

    /// What lines know as `draw`. The game draws into it too, and its renderer drains it.
    pub fn draw(&mut self) -> &mut DebugDraw {
        &mut self.scripts.services.draw
    }

    /// A handle to what lines know as `events`.
    pub fn events(&self) -> Events {
        self.scripts.services.events.clone()
    }

    /// A handle to what lines know as `tasks`.
    pub fn tasks(&self) -> Tasks {
        self.scripts.services.tasks.clone()
    }

    /// All that an event's handler can reach, for the game's own code.
    pub fn context<'a>(&'a mut self, state: &'a mut State) -> Context<'a, State> {
        self.scripts.services.call(state, None, Context::new)
    }

    /// Lets `:attach` and `actor` find entities by name, and detaches scripts from those that are gone.
    pub fn use_entities(&mut self)
    where
        State: Entities,
    {
        self.use_lookup(Lookup::of::<State>());
    }

    /// Starts a script on an entity, as soon as that script is loaded.
    pub fn attach(&mut self, script: &str, entity: EntityId) {
        self.scripts.services.registry.ask(script, entity, true);
    }

    /// Stops a script on an entity in the next update, and drops its state there.
    pub fn detach(&mut self, script: &str, entity: EntityId) {
        self.scripts.services.registry.ask(script, entity, false);
    }

    /// Stops or starts a script or plugin in the next update. It need not be loaded yet.
    pub fn set_enabled(&mut self, name: &str, is_enabled: bool) {
        self.scripts.set_enabled(name, is_enabled);
    }

    /// Adds scripts that are compiled into the game: the `SCRIPTS` of their package.
    pub fn add_scripts(&mut self, scripts: &[(&str, Definition)]) {
        scripts.iter().for_each(|&(name, definition)| self.scripts.add(name, definition));
    }

    /// Adds a plugin that is compiled into the game, after those that it depends on.
    pub fn add_plugin(&mut self, name: &str, definition: Definition) {
        self.scripts.add(name, definition);
    }

    /// The properties of every plugin and script, to go into the game's own save.
    pub fn save_properties(&self) -> Vec<u8> {
        self.scripts.services.registry.save_properties()
    }

    /// Replaces all properties with saved ones, or says why not and changes nothing.
    pub fn load_properties(&mut self, saved: &[u8]) -> Result<(), String> {
        self.scripts.services.registry.load_properties(saved)
    }

    /// Calls `destroy` on each script and plugin, and ends the tasks. Merely dropping the console cannot.
    /// Like dropping it, this also waits until settings are saved, and marks the exit as clean.
    pub fn shut_down(&mut self, state: &mut State) {
        self.scripts.services.begin_frame();
        self.scripts.shut_down(state);
        self.session.shut_down();
    }
}

impl<State: 'static> fmt::Debug for Console<State> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = std::any::type_name::<State>();
        f.debug_struct("Console")
            .field("state", &state)
            .field("pins", &self.pins())
            .finish_non_exhaustive()
    }
}

impl<State: 'static> Endpoint for Console<State> {
    fn submit(&mut self, request: Request) -> Pending {
        self.submit(request)
    }

    fn run(&mut self, line: &str) {
        self.run(line);
    }

    fn take_output(&mut self) -> Vec<Output> {
        self.take_output()
    }

    fn history(&self) -> &[String] {
        self.history()
    }

    fn remember(&mut self, line: &str) {
        self.remember(line);
    }

    fn bound_to(&self, key: &str) -> Option<&str> {
        self.bound_to(key)
    }

    fn pins(&self) -> &[Pin] {
        self.pins()
    }

    fn interrupter(&self) -> Interrupter {
        self.interrupter()
    }
}
