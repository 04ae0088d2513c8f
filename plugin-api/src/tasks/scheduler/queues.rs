//! Runs the tasks whose waits are over, oldest task first. One that sleeps costs a frame nothing.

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

const MOST_TASKS: usize = 100_000;

pub type Task = RawTask<Scheduler>;
pub type Due = RawDue<Scheduler>;

/// What [`Tasks`](super::Tasks) is a handle to.
pub struct Scheduler {
    /// Finds the game's objects.
    pub lookup: Cell<Lookup>,
    /// Words a place in loaded code. The engine sets it.
    pub describe_place: OnceCell<fn(CallSite) -> String>,
    /// That of the line which is about to become a task.
    pub typed_text: RefCell<String>,
    pub(crate) events: Events,
    pub(crate) tasks: RefCell<BTreeMap<u64, Rc<Task>>>,
    /// The ids of the tasks, under each name that they go by.
    pub(crate) by_name: RefCell<BTreeSet<(String, u64)>>,
    pub(crate) routines: Routines,
    pub(crate) locks: Locks<Scheduler>,
    /// Seconds of game time in this process. Nothing sets it back.
    pub(crate) clock: Cell<f64>,
    /// What a load has added to it, for [`game_time`](super::game_time).
    pub(crate) clock_offset: Cell<f64>,
    pub(crate) rng: RefCell<fastrand::Rng>,
    pub(crate) each_frame: RefCell<Vec<Due>>,
    /// They do not wait for a frame.
    pub(crate) ready: RefCell<Vec<Due>>,
    pub(crate) halts: RefCell<VecDeque<(Rc<Task>, Rc<Job>)>>,
    pub(crate) woken: (mpsc::Sender<u64>, mpsc::Receiver<u64>),
    /// By the bits of the time, which is never negative, and then by task and slot.
    pub(super) timers: RefCell<BTreeMap<(u64, u64, u64), Rc<Task>>>,
    /// They have been ended, and their futures are still to be dropped.
    pub(super) killed: RefCell<VecDeque<Rc<Task>>>,
    pub(super) last_id: Cell<u64>,
    /// The [`Task::family`] of what is started next from outside any task. It is the last id that
    /// had been given out when the console last settled.
    pub(crate) family: Cell<u64>,
}

impl Scheduler {
    pub(crate) fn new(events: &Events) -> Self {
        Self {
            lookup: Cell::default(),
            describe_place: OnceCell::new(),
            typed_text: RefCell::default(),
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
        match self.describe_place.get() {
            Some(describe) => describe(at),
            None => format!("{}:{}", at.file(), at.line()),
        }
    }

    #[track_caller]
    pub(crate) fn next_id(&self) -> u64 {
        if self.tasks.borrow().len() + self.routines.pending.borrow().len() >= MOST_TASKS {
            // Otherwise they would keep the game at the limit, and no other task could start.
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

    /// It is not polled yet.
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
        // Unlike `push`, this makes it in its place. The copy was a fifth of a resume.
        self.each_frame.borrow_mut().extend(std::iter::once_with(|| Due::new(task, serial)));
    }

    /// For a wait that is over or dropped. An entry in a frame's list is passed over when it is met.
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

    /// It is not polled again. The rest is done when its own code is not running, and the game is at hand.
    pub(crate) fn kill(&self, task: &Rc<Task>) {
        if !task.is_ended.replace(true) {
            self.tasks.borrow_mut().remove(&task.id);
            task.names().for_each(|name| _ = self.by_name.borrow_mut().remove(&(name, task.id)));
            self.killed.borrow_mut().push_back(task.clone());
        }
    }

    /// Tells how many.
    pub(crate) fn kill_if(&self, is_meant: impl Fn(&Task) -> bool) -> usize {
        let meant: Vec<_> =
            self.tasks.borrow().values().filter(|task| is_meant(task)).cloned().collect();
        meant.iter().for_each(|task| self.kill(task));
        meant.len()
    }
}

impl Task {
    /// Its code runs from here to the end of the [`Outer`].
    #[inline]
    pub fn enter(self: &Rc<Self>) {
        drop(CURRENT.with(|current| current.replace(Some(self.clone()))));
        self.scheduler.events.0.supervisor.switch_to(self.owner.as_ref());
    }
}

thread_local!(static CURRENT: RefCell<Option<Rc<Task>>> = const { RefCell::new(None) });

/// Makes the task that was current so again.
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

/// Ends the current task for a reason that lies at `at`, which a panic could not name.
pub fn fail_task(at: CallSite, reason: impl fmt::Display) -> ! {
    require_task().failure.set(Some((at, reason.to_string())));
    panic::resume_unwind(Box::new(reason.to_string()))
}
