//! [`Console`], the value through which a game uses everything else.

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

/// A console for a game whose state is a `State`. Create one with [`console!`](crate::console), and
/// call [`update`](Self::update) once a frame.
///
/// The console stays on the game's thread. Create only one in a process, because printing and
/// logging are process-wide.
///
/// ```
/// # #[derive(Default, sideline::Expose)]
/// # pub struct Game { pub score: u32 }
/// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
/// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
/// let mut console = sideline::console!(Game, options = options);
/// console.add_command("win", "Sets the score to 100.", |game, _| {
///     game.score = 100;
///     Ok(String::new())
/// });
/// console.run(":win");
///
/// // In the game's loop:
/// console.update(&mut game, 1.0 / 60.0);
/// assert_eq!(game.score, 100);
///
/// // After the loop:
/// console.shut_down(&mut game);
/// ```
pub struct Console<State> {
    scripts: ScriptHost,
    pub(crate) session: Session<State>,
}

impl<State: 'static> Console<State> {
    /// Creates a console from a description. Games use [`console!`](crate::console), which calls
    /// this. It is public for [integrations with game engines](crate::integration).
    pub fn new(description: Description, options: Options) -> Self {
        let scripts = ScriptHost::default();
        Self { session: Session::new(description.0, options, EMBEDDED_COMPILER, &scripts), scripts }
    }

    /// Does what [`use_entities`](Self::use_entities) does, for a state that cannot implement
    /// [`Entities`] because it is another crate's type.
    pub fn use_lookup(&mut self, lookup: Lookup) {
        self.scripts.services.scheduler().lookup.set(lookup);
    }

    /// Advances the console by one frame. `dt` is the game time since the last call, in seconds.
    ///
    /// This does everything that [`poll`](Self::poll) does, and then updates the plugins, the
    /// scripts, the tasks and the pinned lines.
    pub fn update(&mut self, state: &mut State, dt: f32) {
        self.scripts.services.advance(dt);
        self.poll(state);
        self.scripts.update(state, dt);
        self.session.run_pins(state, &mut self.scripts);
    }

    /// Runs the lines that are ready, in the order in which they were submitted, swaps in rebuilt
    /// scripts and plugins, and delivers events.
    ///
    /// It never blocks and no game time passes, so you may also call it between frames.
    pub fn poll(&mut self, state: &mut State) {
        self.scripts.services.begin_frame();
        self.scripts.settle(state);
        self.session.poll(state, &mut self.scripts);
    }

    /// Queues a request, and returns a handle to its reply. A line is answered during a later
    /// [`update`](Self::update), and a draft as soon as it has been built.
    ///
    /// ```
    /// use sideline::{Request, Status};
    ///
    /// # #[derive(Default, sideline::Expose)]
    /// # pub struct Game { pub score: u32 }
    /// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    /// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
    /// # let mut console = sideline::console!(Game, options = options);
    /// let pending = console.submit(Request::Eval(":timeout 5".into()));
    /// console.update(&mut game, 1.0 / 60.0);
    /// assert_eq!(pending.try_take().unwrap().status, Status::Ok);
    /// ```
    pub fn submit(&mut self, request: Request) -> Pending {
        self.session.submit(request)
    }

    /// Queues a line or a command when you do not need the reply. Its value or error becomes
    /// ordinary output, which [`take_output`](Self::take_output) returns.
    ///
    /// ```
    /// # #[derive(Default, sideline::Expose)]
    /// # pub struct Game { pub score: u32 }
    /// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    /// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
    /// # let mut console = sideline::console!(Game, options = options);
    /// console.run(":timeout 5");
    /// console.update(&mut game, 1.0 / 60.0);
    /// let text: String = console.take_output().into_iter().map(|piece| piece.text).collect();
    /// assert!(text.contains("A line is interrupted after 5 s."));
    /// ```
    pub fn run(&mut self, line: &str) {
        self.session.run(line);
    }

    /// Returns a handle with which another thread can stop the code that is running.
    pub fn interrupter(&self) -> Interrupter {
        self.session.interrupter()
    }

    /// Returns the lines that were [remembered](Self::remember) in this run and in earlier ones,
    /// oldest first.
    pub fn history(&self) -> &[String] {
        self.session.history()
    }

    /// Adds a line to the history. A front end calls this for each line that the user enters.
    ///
    /// ```
    /// # #[derive(Default, sideline::Expose)]
    /// # pub struct Game { pub score: u32 }
    /// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    /// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
    /// # let mut console = sideline::console!(Game, options = options);
    /// console.remember("score += 1");
    /// assert_eq!(console.history(), ["score += 1"]);
    /// ```
    pub fn remember(&mut self, line: &str) {
        self.session.remember(line);
    }

    /// Returns the line that `:bind` has assigned to a key. Write the key as in
    /// `Ctrl+Alt+Shift+F5`, with the modifiers in that order.
    ///
    /// ```
    /// # #[derive(Default, sideline::Expose)]
    /// # pub struct Game { pub score: u32 }
    /// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    /// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
    /// # let mut console = sideline::console!(Game, options = options);
    /// console.run(":bind ctrl+f5 score = 0");
    /// console.update(&mut game, 1.0 / 60.0);
    /// assert_eq!(console.bound_to("Ctrl+F5"), Some("score = 0"));
    /// ```
    pub fn bound_to(&self, key: &str) -> Option<&str> {
        self.session.bound_to(key)
    }

    /// Returns the lines that `:watch`, `:plot`, `:each` and `:tweak` have pinned.
    pub fn pins(&self) -> &[Pin] {
        self.session.pins()
    }

    /// Takes what was printed or logged since the last reply or the last call.
    pub fn take_output(&mut self) -> Vec<Output> {
        output::take()
    }

    /// Sets a callback for a game loop that sleeps between frames. `wake` is called, usually on
    /// another thread, whenever [`poll`](Self::poll) has something to do.
    pub fn set_waker(&mut self, wake: impl Fn() + Send + 'static) {
        self.session.set_waker(Box::new(wake));
    }

    /// Adds the command `:name`, or replaces a command of that name.
    ///
    /// `run` receives the text after the name, and returns the text to show or the reason for its
    /// failure. The name must start with a letter and contain no spaces. Otherwise the console
    /// prints an error and does not add the command.
    ///
    /// ```
    /// # #[derive(Default, sideline::Expose)]
    /// # pub struct Game { pub score: u32 }
    /// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    /// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
    /// # let mut console = sideline::console!(Game, options = options);
    /// console.add_command("give", "Adds to the score.", |game, amount| {
    ///     game.score += amount.parse::<u32>().map_err(|_| "write `:give NUMBER`")?;
    ///     Ok(format!("The score is {}.", game.score))
    /// });
    ///
    /// console.run(":give 5");
    /// console.update(&mut game, 1.0 / 60.0);
    /// assert_eq!(game.score, 5);
    /// ```
    pub fn add_command(
        &mut self,
        name: &str,
        help: &str,
        run: impl FnMut(&mut State, &str) -> Result<String, String> + 'static,
    ) {
        self.session.add_command(name, help, Box::new(run));
    }

    /// Adds a command, like [`add_command`](Self::add_command), for slow work that must not block
    /// the game. `start` returns an [`Errand`], and the command is answered when that has ended.
    ///
    /// ```
    /// use sideline::{Context, Errand, Request};
    ///
    /// # #[derive(Default, sideline::Expose)]
    /// # pub struct Game { pub score: u32 }
    /// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    /// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
    /// # let mut console = sideline::console!(Game, options = options);
    /// console.add_errand("sum", "Adds up numbers on another thread.", |_, _| {
    ///     let work = || (1..=100).sum::<u32>();
    ///     Ok(Errand::start(work, |_: &mut Context<'_, Game>, sum| Ok(sum.to_string())))
    /// });
    ///
    /// let pending = console.submit(Request::Eval(":sum".into()));
    /// let reply = loop {
    ///     console.update(&mut game, 1.0 / 60.0);
    ///     if let Some(reply) = pending.try_take() {
    ///         break reply;
    ///     }
    /// };
    /// assert!(reply.output.iter().any(|piece| piece.text.contains("5050")));
    /// ```
    pub fn add_errand(
        &mut self,
        name: &str,
        help: &str,
        start: impl FnMut(&mut Context<'_, State>, &str) -> Result<Errand, String> + 'static,
    ) {
        self.session.add_errand(name, help, Box::new(start));
    }

    /// Supplies completions for the strings that are passed to `name`, as in `name["…"]` and
    /// `name.get("…")`. In a string that is passed to anything else, the names of all sources are
    /// offered.
    ///
    /// ```
    /// # #[derive(Default, sideline::Expose)]
    /// # pub struct Game { pub score: u32 }
    /// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    /// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
    /// # let mut console = sideline::console!(Game, options = options);
    /// console.add_names("scene", |_game| vec!["door".into(), "player".into()]);
    ///
    /// let pending = console.submit(sideline::Request::Complete("scene[\"pl".into()));
    /// console.update(&mut game, 1.0 / 60.0);
    /// assert_eq!(pending.try_take().unwrap().items.unwrap()[0].label, "player");
    /// ```
    pub fn add_names(&mut self, name: &str, source: impl Fn(&State) -> Vec<String> + 'static) {
        self.session.add_names(name, Box::new(source));
    }

    /// Adds a line for `:help` to suggest.
    pub fn add_example(&mut self, line: &str) {
        self.session.add_example(line);
    }

    /// Lets `sideline eval` and `sideline attach` reach this game, through a local socket that only
    /// the current user can open. An attached client can run any code.
    ///
    /// This does nothing if the features `console` and `runtime` are both off.
    pub fn allow_attaching(&mut self) -> std::io::Result<()> {
        self.session.allow_attaching()
    }

    /// Returns the named values that lines know as `resources`.
    ///
    /// ```
    /// # #[derive(Default, sideline::Expose)]
    /// # pub struct Game { pub score: u32 }
    /// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    /// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
    /// # let mut console = sideline::console!(Game, options = options);
    /// console.resources().insert("lives", 3_u32);
    /// assert_eq!(*console.resources().get::<u32>("lives").unwrap(), 3);
    /// ```
    pub fn resources(&mut self) -> &mut Resources {
        &mut self.scripts.services.resources
    }

    /// Returns the debug drawing that lines know as `draw`. The game can draw into it too, and the
    /// game's renderer drains it.
    pub fn draw(&mut self) -> &mut DebugDraw {
        &mut self.scripts.services.draw
    }

    /// Returns a handle to the events and hooks that lines know as `events`.
    ///
    /// ```
    /// use std::{cell::Cell, rc::Rc};
    ///
    /// # #[derive(Default, sideline::Expose)]
    /// # pub struct Game { pub score: u32 }
    /// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    /// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
    /// # let mut console = sideline::console!(Game, options = options);
    /// let total = Rc::new(Cell::new(0));
    /// let for_handler = total.clone();
    /// console.events().on("coin", move |_: &mut sideline::Context<'_, Game>, coin| {
    ///     let value: &u32 = &coin;
    ///     for_handler.set(*value);
    /// });
    ///
    /// // Handlers run in the next update.
    /// console.events().publish("coin", 10_u32);
    /// console.update(&mut game, 1.0 / 60.0);
    /// assert_eq!(total.get(), 10);
    /// ```
    pub fn events(&self) -> Events {
        self.scripts.services.events.clone()
    }

    /// Returns a handle to the tasks that lines know as `tasks`.
    pub fn tasks(&self) -> Tasks {
        self.scripts.services.tasks.clone()
    }

    /// Gives the game's own code the same [`Context`] that an event handler receives.
    pub fn context<'a>(&'a mut self, state: &'a mut State) -> Context<'a, State> {
        self.scripts.services.call(state, None, Context::new)
    }

    /// Lets `:attach` and `actor` find entities by name, and detaches scripts from entities that no
    /// longer exist.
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

    /// Enables or disables a script or plugin in the next update. It need not be loaded yet.
    pub fn set_enabled(&mut self, name: &str, is_enabled: bool) {
        self.scripts.set_enabled(name, is_enabled);
    }

    /// Adds scripts that are compiled into the game. Pass the `SCRIPTS` of their package.
    pub fn add_scripts(&mut self, scripts: &[(&str, Definition)]) {
        scripts.iter().for_each(|&(name, definition)| self.scripts.add(name, definition));
    }

    /// Adds a plugin that is compiled into the game. Add the plugins that it depends on first.
    pub fn add_plugin(&mut self, name: &str, definition: Definition) {
        self.scripts.add(name, definition);
    }

    /// Serialises the properties of every plugin and script, for the game to put in its save file.
    pub fn save_properties(&self) -> Vec<u8> {
        self.scripts.services.registry.save_properties()
    }

    /// Replaces all properties with those from [`save_properties`](Self::save_properties). On
    /// failure, it returns the reason and changes nothing.
    pub fn load_properties(&mut self, saved: &[u8]) -> Result<(), String> {
        self.scripts.services.registry.load_properties(saved)
    }

    /// Calls `destroy` on each script and plugin, and ends the tasks. Dropping the console cannot
    /// do that, because it has no access to the state.
    ///
    /// Like dropping the console, this also waits until the settings are saved, and marks the exit
    /// as clean.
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
