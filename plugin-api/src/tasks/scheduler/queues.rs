//! The scheduler's data, and the task that is currently running. A sleeping task is only in the map
//! of timers, so it costs nothing per frame.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::panic;
use std::rc::Rc;
use std::sync::mpsc;

use crate::call::member::Member;
use crate::events::handle::Events;
use crate::tasks::record::start::Start;
use crate::tasks::scheduler::scripts::Routines;
use crate::tasks::task::job::Job;
use crate::tasks::task::locks::Locks;
use crate::tasks::task::raw::{BoxFuture, RawDue, RawTask};
use crate::tasks::task::slot::{CallSite, Kind, LockRequest, Slot};
use crate::values::entity::Lookup;

type LineEnding = Result<Option<String>, String>;

const MOST_TASKS: usize = 100_000;

pub type Task = RawTask<Scheduler>;
pub type Due = RawDue<Scheduler>;

/// The executor behind [`Tasks`](crate::Tasks).
pub struct Scheduler {
    /// Finds the game's entities.
    pub lookup: Cell<Lookup>,
    /// Formats a source location in loaded code. The engine sets this.
    pub describe_call_site: OnceCell<fn(CallSite) -> String>,
    /// The text of the line that is about to become a task, which becomes the task's name.
    pub typed_text: RefCell<String>,
    /// Gets the value or the error of that line, in place of the console's output.
    pub line_ended: RefCell<Option<mpsc::Sender<LineEnding>>>,
    pub(crate) events: Events,
    pub(crate) tasks: RefCell<BTreeMap<u64, Rc<Task>>>,
    /// The id of each task under each of its names.
    pub(crate) by_name: RefCell<BTreeSet<(String, u64)>>,
    pub(crate) routines: Routines,
    pub(crate) locks: Locks<Scheduler>,
    /// The seconds of game time in this process. It never goes backwards, even at a load.
    pub(crate) clock: Cell<f64>,
    /// What [`game_time`](crate::tasks::game_time) adds to the clock. A load sets it.
    pub(crate) clock_offset: Cell<f64>,
    pub(crate) rng: RefCell<fastrand::Rng>,
    /// The waits to process in the next frame.
    pub(crate) each_frame: RefCell<Vec<Due>>,
    /// The tasks to poll without waiting for a frame.
    pub(crate) ready: RefCell<Vec<Due>>,
    /// The jobs that were suspended or dropped, and whose `halt` has yet to be called.
    pub(crate) halts: RefCell<VecDeque<(Rc<Task>, Rc<Job>)>>,
    /// Carries the ids of the tasks whose wakers were called, from any thread.
    pub(crate) woken: (mpsc::Sender<u64>, mpsc::Receiver<u64>),
    /// The sleeping tasks, sorted by deadline, task and slot. A deadline is never negative, so its
    /// bits sort in the same order as its value.
    pub(super) timers: RefCell<BTreeMap<(u64, u64, u64), Rc<Task>>>,
    /// The tasks that have ended, and whose futures have yet to be dropped.
    pub(super) killed: RefCell<VecDeque<Rc<Task>>>,
    pub(super) last_id: Cell<u64>,
    /// The family of the next task that is started from outside any task. It is the last id that
    /// had been given out when the console last settled.
    pub(crate) family: Cell<u64>,
}

impl Scheduler {
    pub(crate) fn new(events: &Events) -> Self {
        Self {
            lookup: Cell::default(),
            describe_call_site: OnceCell::new(),
            typed_text: RefCell::default(),
            line_ended: RefCell::default(),
            events: events.clone(),
            tasks: RefCell::default(),
            by_name: RefCell::default(),
            routines: Routines::default(),
            locks: Locks::default(),
            clock: Cell::new(0.0),
            clock_offset: Cell::new(0.0),
            rng: RefCell::new(fastrand::Rng::with_seed(0)),
            each_frame: RefCell::default(),
            ready: RefCell::default(),
            halts: RefCell::default(),
            woken: mpsc::channel(),
            timers: RefCell::default(),
            killed: RefCell::default(),
            last_id: Cell::new(0),
            family: Cell::new(0),
        }
    }

    /// Releases a lock, and grants the requests that were waiting for its actors.
    pub(crate) fn release(&self, task: &Task, request: &Rc<LockRequest>) {
        if self.locks.release(task, request) {
            self.grant_locks();
        }
    }

    /// Grants the queued lock requests whose actors are free. Their tasks resume in the next frame.
    pub(super) fn grant_locks(&self) {
        self.locks.hand_over(|task, serial| self.arm_for_frame(task, serial));
    }

    pub(crate) fn game_time(&self) -> f64 {
        self.clock.get() + self.clock_offset.get()
    }

    pub(crate) fn describe(&self, at: CallSite) -> String {
        match self.describe_call_site.get() {
            Some(describe) => describe(at),
            None => format!("{}:{}", at.file(), at.line()),
        }
    }

    #[track_caller]
    pub(crate) fn next_id(&self) -> u64 {
        if self.tasks.borrow().len() + self.routines.pending.borrow().len() >= MOST_TASKS {
            // End the whole family. Otherwise it would keep the game at the limit, and no other
            // task could start.
            let family = current_task().map_or(self.family.get(), |task| task.family);
            drop(self.routines.pending.borrow_mut().split_off(&(self.family.get() + 1)));
            self.kill_if(|task| task.family == family);
            panic!(
                "there were {MOST_TASKS} tasks, which is the limit, so those that were started \
                 along with this one have ended; look for one that starts others for ever"
            );
        }
        self.new_id()
    }

    pub(crate) fn new_id(&self) -> u64 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    /// Creates a task without polling it.
    pub(crate) fn add(
        self: &Rc<Self>,
        id_and_name: (u64, String),
        owner: Option<Rc<Member>>,
        start: Option<Start>,
        future: BoxFuture,
    ) -> Rc<Task> {
        let family = current_task().map_or(self.family.get(), |parent| parent.family);
        let task = Task::new(self, id_and_name, owner, start, future, family, self.woken.0.clone());
        self.tasks.borrow_mut().insert(task.id, task.clone());
        self.by_name.borrow_mut().extend(task.names().map(|name| (name, task.id)));
        task
    }

    #[inline]
    pub(crate) fn arm_for_frame(&self, task: &Rc<Task>, serial: u64) {
        // Unlike `push`, this constructs the entry in place. The copy took a fifth of a resume's
        // time.
        self.each_frame.borrow_mut().extend(std::iter::once_with(|| Due::new(task, serial)));
    }

    /// Unregisters a wait that has ended or was dropped. An entry in `each_frame` stays there, and
    /// is skipped when its turn comes.
    pub(crate) fn disarm(&self, task: &Rc<Task>, Slot { serial, kind, .. }: Slot) {
        match kind {
            Kind::Time { until, .. } => {
                self.timers.borrow_mut().remove(&(until.to_bits(), task.id, serial));
            }
            Kind::Work(job) if job.is_active.get() => {
                self.halts.borrow_mut().push_back((task.clone(), job));
            }
            Kind::Event(event_wait) => event_wait.close(),
            Kind::Lock(request) => self.locks.leave_queue(task, &request, serial),
            Kind::Frame | Kind::Work(_) | Kind::Sequence(_) => {}
        }
    }

    /// Ends a task, so that it is not polled again. `sweep` cleans up later, when the task's code
    /// is not running and the game is available.
    pub(crate) fn kill(&self, task: &Rc<Task>) {
        if !task.is_ended.replace(true) {
            self.tasks.borrow_mut().remove(&task.id);
            task.names().for_each(|name| _ = self.by_name.borrow_mut().remove(&(name, task.id)));
            self.killed.borrow_mut().push_back(task.clone());
        }
    }

    /// Ends the tasks that match, and returns how many there were.
    pub(crate) fn kill_if(&self, is_meant: impl Fn(&Task) -> bool) -> usize {
        let meant: Vec<_> =
            self.tasks.borrow().values().filter(|task| is_meant(task)).cloned().collect();
        meant.iter().for_each(|task| self.kill(task));
        meant.len()
    }
}

impl Task {
    /// Makes this the current task, until the enclosing [`Outer`] is dropped.
    #[inline]
    pub fn enter(self: &Rc<Self>) {
        drop(CURRENT.with(|current| current.replace(Some(self.clone()))));
        self.scheduler.events.0.supervisor.switch_to(self.owner.as_ref());
    }
}

thread_local!(static CURRENT: RefCell<Option<Rc<Task>>> = const { RefCell::new(None) });

/// Restores the previous current task when it is dropped.
pub struct Outer(pub Option<Rc<Task>>);

impl Drop for Outer {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

#[inline]
pub fn current_task() -> Option<Rc<Task>> {
    CURRENT.with_borrow(Option::clone)
}

#[track_caller]
#[inline(never)]
pub fn require_task() -> Rc<Task> {
    let Some(task) = current_task() else {
        panic!("this works only in a task: in a line that awaits, or in a script's `run`")
    };
    task
}

/// Ends the current task with an error at `at`. A panic could not report that location.
pub fn fail_task(at: CallSite, reason: impl fmt::Display) -> ! {
    require_task().failure.set(Some((at, reason.to_string())));
    panic::resume_unwind(Box::new(reason.to_string()))
}
