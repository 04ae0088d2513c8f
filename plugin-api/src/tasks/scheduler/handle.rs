use std::fmt;
use std::rc::Rc;

use crate::events::handle::Events;
use crate::tasks::record::start::Start;
use crate::tasks::scheduler::queues::{Due, Scheduler};
use crate::tasks::task::raw::BoxFuture;
use crate::values::entity::EntityId;

/// Starts and ends tasks. At the prompt this is `tasks`. A clone is another handle to the same
/// tasks.
///
/// Each task is identified by a number. It is first polled after the code that started it has
/// returned.
///
/// ```
/// use sideline_api::tasks::{wait, with_game};
///
/// struct Game {
///     is_door_open: bool,
/// }
///
/// let mut game = Game { is_door_open: false };
/// # let mut services = sideline_api::runtime::Services::default();
/// # let (tasks, scheduler) = (services.tasks.clone(), services.scheduler());
/// # let mut play = |game: &mut Game, dt| {
/// #     services.call(game, None, |call| scheduler.settle(call));
/// #     services.call(game, None, |call| scheduler.advance(call, dt));
/// # };
/// tasks.spawn("open the door", async {
///     wait(2.0).await;
///     with_game(|game: &mut Game| game.is_door_open = true);
/// });
///
/// play(&mut game, 1.0); // The console plays a frame of one second.
/// assert!(!game.is_door_open);
/// play(&mut game, 1.0);
/// assert!(game.is_door_open);
/// ```
#[derive(Clone)]
pub struct Tasks(pub(crate) Rc<Scheduler>);

impl Tasks {
    pub(crate) fn new(events: &Events) -> Self {
        Self(Rc::new(Scheduler::new(events)))
    }

    /// Starts a script's `run`, or with `SCRIPT/TASK` a task that the script has added. Returns the
    /// task's number. The script does not have to be loaded yet.
    #[track_caller]
    pub fn run(&self, name: &str) -> u64 {
        self.0.start(Start::named(name, None))
    }

    /// Like [`run`](Self::run), but on an entity. The script is attached to the entity if
    /// necessary, and the task ends when the entity is removed.
    #[track_caller]
    pub fn run_on(&self, name: &str, entity: EntityId) -> u64 {
        self.0.start(Start::named(name, Some(entity)))
    }

    /// Returns whether [`run`](Self::run) would start the task without waiting for its script.
    pub fn can_run(&self, name: &str) -> bool {
        self.0.entities_running(name).first() == Some(&None)
    }

    /// Starts any future as a task, and returns its number. The task ends with the script or plugin
    /// that calls this, and is not included in saves.
    #[track_caller]
    pub fn spawn(
        &self,
        name: &str,
        future: impl IntoFuture<Output = (), IntoFuture: 'static>,
    ) -> u64 {
        self.spawn_boxed(name, Box::pin(future.into_future()))
    }

    /// Ends the task with that number, and returns whether there was one.
    pub fn kill(&self, number: u64) -> bool {
        let task = self.0.tasks.borrow().get(&number).cloned();
        let was_running = task.inspect(|task| self.0.kill(task)).is_some();
        was_running || self.0.routines.pending.borrow_mut().remove(&number).is_some()
    }

    /// Returns the numbers of the tasks that have this name, or that belong to the script of this
    /// name. Loading a save gives tasks new numbers.
    pub fn named(&self, name: &str) -> Vec<u64> {
        let is_it = |start: &Start| start.unit == name || start.to_string() == name;
        let (by_name, pending) = (self.0.by_name.borrow(), self.0.routines.pending.borrow());
        let running = by_name.range((name.to_owned(), 0)..=(name.to_owned(), u64::MAX));
        let waiting = pending.iter().filter(|(_, pending)| is_it(&pending.start));
        running.map(|&(_, id)| id).chain(waiting.map(|(&id, _)| id)).collect()
    }

    /// Makes each running [`Sequence`](crate::tasks::Sequence) of that name drop its current step
    /// and continue at `step`.
    pub fn jump(&self, sequence: &str, step: &str) -> Result<(), String> {
        self.0.order(sequence, Some(step))
    }

    /// Makes each running sequence of that name drop its current step, run its abort handler, and
    /// end.
    pub fn abort(&self, sequence: &str) -> Result<(), String> {
        self.0.order(sequence, None)
    }

    /// Seeds the generator behind [`random`](crate::tasks::random). Without this, every run of the
    /// game gets the same numbers.
    pub fn seed(&self, seed: u64) {
        self.0.rng.borrow_mut().seed(seed);
    }

    #[track_caller]
    fn spawn_boxed(&self, name: &str, future: BoxFuture) -> u64 {
        let owner = self.0.events.0.supervisor.current();
        let task = self.0.add((self.0.next_id(), name.into()), owner, None, future);
        self.0.ready.borrow_mut().push(Due::new(&task, 0));
        task.id
    }
}

/// Creates a handle that belongs to no console, so its tasks never run.
impl Default for Tasks {
    fn default() -> Self {
        Self::new(&Events::default())
    }
}

impl fmt::Debug for Tasks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.0.tasks.borrow().iter().map(|(id, task)| (id, &task.name)))
            .finish()
    }
}
