use std::fmt;
use std::rc::Rc;

use crate::events::handle::Events;
use crate::tasks::record::start::Start;
use crate::tasks::scheduler::queues::{Due, Scheduler};
use crate::tasks::task::raw::BoxFuture;
use crate::values::entity::EntityId;

/// Starts and ends tasks. At the prompt this is `tasks`. A clone is another handle to the same.
///
/// A task is first polled when whoever started it has returned, and is known by its number.
#[derive(Clone)]
pub struct Tasks(pub(crate) Rc<Scheduler>);

impl Tasks {
    pub(crate) fn new(events: &Events) -> Self {
        Self(Rc::new(Scheduler::new(events)))
    }

    /// Starts the `run` of a script, or as `SCRIPT/TASK` one that it has added. The script need not
    /// be loaded yet.
    #[track_caller]
    pub fn run(&self, name: &str) -> u64 {
        self.0.start(Start::named(name, None))
    }

    /// The same on an entity, which the script is attached to if need be. It ends with that entity.
    #[track_caller]
    pub fn run_on(&self, name: &str, entity: EntityId) -> u64 {
        self.0.start(Start::named(name, Some(entity)))
    }

    /// Whether [`run`](Self::run) would not have to wait for the script.
    pub fn can_run(&self, name: &str) -> bool {
        self.0.places_of(name).first() == Some(&None)
    }

    /// Starts any future. It ends with the script or plugin that calls this, and is not saved.
    #[track_caller]
    pub fn spawn(
        &self,
        name: &str,
        future: impl IntoFuture<Output = (), IntoFuture: 'static>,
    ) -> u64 {
        self.spawn_boxed(name, Box::pin(future.into_future()))
    }

    /// Ends a task, and tells whether there was one of that number.
    pub fn kill(&self, number: u64) -> bool {
        let task = self.0.tasks.borrow().get(&number).cloned();
        let was_running = task.inspect(|task| self.0.kill(task)).is_some();
        was_running || self.0.routines.pending.borrow_mut().remove(&number).is_some()
    }

    /// The numbers of those with that name, or of that script. A load gives tasks new numbers.
    pub fn named(&self, name: &str) -> Vec<u64> {
        let is_it = |start: &Start| start.unit == name || start.to_string() == name;
        let (by_name, pending) = (self.0.by_name.borrow(), self.0.routines.pending.borrow());
        let running = by_name.range((name.to_owned(), 0)..=(name.to_owned(), u64::MAX));
        let waiting = pending.iter().filter(|(_, pending)| is_it(&pending.start));
        running.map(|&(_, id)| id).chain(waiting.map(|(&id, _)| id)).collect()
    }

    /// Has each running [`Sequence`](super::Sequence) of that name drop its step, and go on at another.
    pub fn jump(&self, sequence: &str, step: &str) -> Result<(), String> {
        self.0.order(sequence, Some(step))
    }

    /// Has each of that name drop its step, run its abort handler, and end.
    pub fn abort(&self, sequence: &str) -> Result<(), String> {
        self.0.order(sequence, None)
    }

    /// Sets where the numbers of [`random`](super::random) start. Without this, every game gets the same.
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

/// Those of no console, which never run.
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
