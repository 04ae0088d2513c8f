//! Runs the tasks whose waits are over, oldest task first. One that sleeps costs a frame nothing.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::mpsc;

use super::action::Job;
use super::locks::Locks;
use super::routines::{Routines, Start};
use super::task::{self, BoxFuture, Outer, Place, Task};
use super::wait::{Kind, Slot};
use super::{actor, lease, prefetch};
use crate::Events;
use crate::entity::Lookup;
use crate::runtime::output::{self, OutputKind};
use crate::runtime::{Call, Member, Pace, watch};

const MOST_TASKS: usize = 100_000;
/// A guard costs more than a resume, so more tasks than this share one.
const MOST_GUARDS: usize = 64;

/// A wait to look at, or with the serial 0 a task to poll.
pub struct Due {
    id: u64,
    pub serial: u64,
    pub task: Rc<Task>,
}

impl Due {
    #[inline]
    pub fn new(task: &Rc<Task>, serial: u64) -> Self {
        Self { id: task.id, serial, task: task.clone() }
    }
}

/// What [`Tasks`](super::Tasks) is a handle to.
pub struct Scheduler {
    /// Finds the game's objects.
    pub lookup: Cell<Lookup>,
    /// Words a place in loaded code. The engine sets it.
    pub describe_place: OnceCell<fn(Place) -> String>,
    /// That of the line which is about to become a task.
    pub typed_text: RefCell<String>,
    pub(super) events: Events,
    pub(super) tasks: RefCell<BTreeMap<u64, Rc<Task>>>,
    /// The ids of the tasks, under each name that they go by.
    pub(super) by_name: RefCell<BTreeSet<(String, u64)>>,
    pub(super) routines: Routines,
    pub(super) locks: Locks,
    /// Seconds of game time in this process. Nothing sets it back.
    pub(super) clock: Cell<f64>,
    /// What a load has added to it, for [`game_time`](super::game_time).
    pub(super) clock_offset: Cell<f64>,
    pub(super) chance: RefCell<fastrand::Rng>,
    pub(super) each_frame: RefCell<Vec<Due>>,
    /// They do not wait for a frame.
    pub(super) ready: RefCell<Vec<Due>>,
    pub(super) halts: RefCell<VecDeque<(Rc<Task>, Rc<Job>)>>,
    pub(super) woken: (mpsc::Sender<u64>, mpsc::Receiver<u64>),
    /// By the bits of the time, which is never negative, and then by task and slot.
    timers: RefCell<BTreeMap<(u64, u64, u64), Rc<Task>>>,
    /// They have been ended, and their futures are still to be dropped.
    doomed: RefCell<VecDeque<Rc<Task>>>,
    last_id: Cell<u64>,
    /// The [`Task::family`] of what is started next from outside any task. It is the last id that
    /// had been given out when the console last settled.
    pub(super) family: Cell<u64>,
}

impl Scheduler {
    pub(super) fn new(events: &Events) -> Self {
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
            chance: RefCell::new(fastrand::Rng::with_seed(0)),
            each_frame: RefCell::default(),
            ready: RefCell::default(),
            halts: RefCell::default(),
            woken: mpsc::channel(),
            timers: RefCell::default(),
            doomed: RefCell::default(),
            last_id: Cell::new(0),
            family: Cell::new(0),
        }
    }

    /// Plays a frame. Without game time there is none.
    pub fn advance(&self, call: Call<'_>, dt: f32) {
        if dt <= 0.0 || !dt.is_finite() {
            return;
        }
        self.clock.update(|clock| clock + f64::from(dt));
        let due = self.take_due();
        if !due.is_empty() || self.locks.has_changed.get() {
            self.refresh_handles(call.game);
            lease::offer(call, || {
                if self.locks.has_changed.take() {
                    self.review_locks(&due);
                }
                self.run_all(due, dt);
            });
        }
    }

    /// Starts and ends the tasks that were asked to. Tells whether there was anything to do.
    pub fn settle(self: &Rc<Self>, call: Call<'_>) -> bool {
        let has_chores = !self.ready.borrow().is_empty()
            || !self.doomed.borrow().is_empty()
            || !self.halts.borrow().is_empty()
            || self.routines.has_news.get()
            || actor::has_late_handles();
        if has_chores {
            lease::offer(call, || {
                self.sweep();
                self.start_pending();
                self.run_all(self.ready.take(), 0.0);
            });
        }
        self.family.set(self.last_id.get());
        has_chores
    }

    /// Call before a typed line runs.
    pub fn refresh_handles(&self, game: &dyn Any) {
        actor::refresh_late_handles(game, self.lookup.get());
    }

    /// Ends every task, without the game if that is gone already. Each holds a handle to this.
    pub fn close(&self, call: Option<Call<'_>>) {
        self.kill_if(|_| true);
        self.routines.clear();
        match call {
            Some(call) => lease::offer(call, || self.sweep()),
            None => self.sweep(),
        }
        drop((self.each_frame.take(), self.ready.take()));
    }

    pub(super) fn game_time(&self) -> f64 {
        self.clock.get() + self.clock_offset.get()
    }

    pub(super) fn describe(&self, at: Place) -> String {
        match self.describe_place.get() {
            Some(describe) => describe(at),
            None => format!("{}:{}", at.file(), at.line()),
        }
    }

    #[track_caller]
    pub(super) fn next_id(&self) -> u64 {
        if self.tasks.borrow().len() + self.routines.pending.borrow().len() >= MOST_TASKS {
            // Otherwise they would keep the game at the limit, and no other task could start.
            let family = task::current().map_or(self.family.get(), |task| task.family);
            drop(self.routines.pending.borrow_mut().split_off(&(self.family.get() + 1)));
            self.kill_if(|task| task.family == family);
            panic!(
                "there were {MOST_TASKS} tasks, which is the limit, so those that were started \
                 along with this one have ended; look for one that starts others for ever"
            );
        }
        self.new_id()
    }

    pub(super) fn new_id(&self) -> u64 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    /// It is not polled yet.
    pub(super) fn add(
        self: &Rc<Self>,
        id_and_name: (u64, String),
        owner: Option<Rc<Member>>,
        start: Option<Start>,
        future: BoxFuture,
    ) -> Rc<Task> {
        let task = Task::new(self, id_and_name, owner, start, future);
        self.tasks.borrow_mut().insert(task.id, task.clone());
        self.by_name.borrow_mut().extend(task.names().map(|name| (name, task.id)));
        task
    }

    #[inline]
    pub(super) fn arm_for_frame(&self, task: &Rc<Task>, serial: u64) {
        // Unlike `push`, this makes it in its place. The copy was a fifth of a resume.
        self.each_frame.borrow_mut().extend(std::iter::once_with(|| Due::new(task, serial)));
    }

    pub(super) fn arm(&self, task: &Rc<Task>, &Slot { serial, ref kind, .. }: &Slot) {
        match kind {
            Kind::Frame => self.arm_for_frame(task, serial),
            Kind::Time { until, .. } => {
                self.timers.borrow_mut().insert((until.to_bits(), task.id, serial), task.clone());
            }
            Kind::Work(job) => {
                if job.entity().is_some_and(|entity| self.locks.holder(entity, task).is_some()) {
                    self.locks.has_changed.set(true);
                }
                self.arm_for_frame(task, serial);
            }
            Kind::Event(ear) => ear.open(task, serial),
            Kind::Lock(request) => self.locks.join_queue(task, request, serial),
            Kind::Order(_) => {}
        }
    }

    /// For a wait that is over or dropped. An entry in a frame's list is passed over when it is met.
    pub(super) fn disarm(&self, task: &Rc<Task>, Slot { serial, kind, .. }: Slot) {
        match kind {
            Kind::Time { until, .. } => {
                self.timers.borrow_mut().remove(&(until.to_bits(), task.id, serial));
            }
            Kind::Work(job) if job.is_active.get() => {
                self.halts.borrow_mut().push_back((task.clone(), job));
            }
            Kind::Event(ear) => ear.close(),
            Kind::Lock(request) => self.locks.leave_queue(task, &request, serial),
            Kind::Frame | Kind::Work(_) | Kind::Order(_) => {}
        }
    }

    fn take_due(&self) -> Vec<Due> {
        let mut due = self.each_frame.take();
        self.each_frame.borrow_mut().reserve(due.len());
        let (mut timers, now) = (self.timers.borrow_mut(), self.clock.get().to_bits());
        while let Some(timer) = timers.first_entry().filter(|timer| timer.key().0 <= now) {
            let ((_, id, serial), task) = timer.remove_entry();
            due.push(Due { id, serial, task });
        }
        let tasks = self.tasks.borrow();
        due.extend(self.woken.1.try_iter().filter_map(|id| Some(Due::new(tasks.get(&id)?, 0))));
        due.sort_unstable_by_key(|one| (one.id, one.serial));
        due
    }

    fn run_all(&self, due: Vec<Due>, dt: f32) {
        self.sweep();
        let (share, mut due) = (due.len().div_ceil(MOST_GUARDS), due.into_iter());
        let frame = &self.events.0.supervisor.frame;
        while due.len() > 0 && frame.pace() != Pace::OutOfTime {
            let (mut running, share) = (None, if frame.pace() == Pace::InTime { share } else { 1 });
            let ended = self.guarded(&mut || {
                for _ in 0..share {
                    prefetch::upcoming(due.as_slice());
                    let Some(one) = due.next() else { break };
                    self.visit(running.insert(one), dt);
                    if watch::is_overdue() {
                        break;
                    }
                }
            });
            if let Some(Due { task, .. }) = running {
                ended.unwrap_or_else(|mishap| self.fail(&task, &mishap));
                if frame.pace() == Pace::OutOfTime {
                    self.end_family_of(&task);
                }
            }
            self.sweep();
        }
        self.each_frame.borrow_mut().extend(due);
    }

    /// For the task that was running when the frame's time ran out altogether. It is one of a
    /// flood, whose other tasks would use up every later frame too.
    #[cold]
    fn end_family_of(&self, last: &Task) {
        let unit =
            |task: &Task| task.owner.as_ref().map(|owner| owner.unit.as_ref().map(Rc::as_ptr));
        let count = self.kill_if(|task| task.family == last.family && unit(task) == unit(last));
        if count > 0 {
            let report = format_args!(
                "{count} tasks that were started along with {last} have ended, since they had used \
                 up the frame's time; `:timeout` sets the limit"
            );
            output::write_row(OutputKind::Error, report);
        }
    }

    #[inline]
    fn visit(&self, Due { task, serial, .. }: &Due, dt: f32) {
        if task.is_ended.get() {
            return;
        }
        task.enter();
        if !task.state.wake_nap(*serial) {
            self.visit_slot(task, *serial, dt);
        } else if task.poll().is_ready() {
            self.finish(task);
        }
    }

    #[inline(never)]
    fn visit_slot(&self, task: &Rc<Task>, serial: u64, dt: f32) {
        let mut state = task.state.borrow_mut();
        let value = match state.slot(serial) {
            None if serial != 0 => return,
            Some(Slot { kind: Kind::Order(board), .. }) => board.given.take(),
            Some(Slot { kind: Kind::Work(job), at, .. }) => {
                let (job, at) = (job.clone(), *at);
                drop(state);
                return match job.advance(task, at, dt) {
                    Some(value) => self.resume(task, serial, value),
                    None => self.arm_for_frame(task, serial),
                };
            }
            _ => Vec::new(),
        };
        drop(state);
        self.resume(task, serial, value);
    }

    /// It must be the current task.
    #[inline]
    pub(super) fn resume(&self, task: &Rc<Task>, serial: u64, value: Vec<u8>) {
        if task.resume(serial, value).is_ready() {
            self.finish(task);
        }
    }

    #[cold]
    fn finish(&self, task: &Rc<Task>) {
        self.kill(task);
        self.dispose(task);
    }

    /// Runs some code of one task, outside a frame.
    pub(super) fn run_one(&self, call: Call<'_>, task: &Rc<Task>, body: impl FnOnce()) {
        if !task.is_ended.get() {
            lease::offer(call, || {
                self.attempt(task, body).unwrap_or_else(|mishap| self.fail(task, &mishap));
                self.sweep();
            });
        }
    }

    pub(super) fn attempt(&self, task: &Rc<Task>, body: impl FnOnce()) -> Result<(), String> {
        let mut body = Some(body);
        self.guarded(&mut || {
            task.enter();
            body.take().into_iter().for_each(|body| body());
        })
    }

    fn guarded(&self, body: &mut dyn FnMut()) -> Result<(), String> {
        let (_outer, supervisor) = (Outer(task::current()), &self.events.0.supervisor);
        supervisor.on_behalf_of(None, || supervisor.guarded(body))
    }

    fn fail(&self, task: &Rc<Task>, mishap: &str) {
        match task.failure.take() {
            Some((at, reason)) => self.report_error(task, at, &reason),
            None => output::write_row(OutputKind::Error, format_args!("{task} {mishap}")),
        }
        self.kill(task);
    }

    pub(super) fn report_error(&self, task: &Task, at: Place, reason: &str) {
        let place = self.describe(at);
        output::write_row(OutputKind::Error, format_args!("{task} failed at {place}: {reason}"));
    }

    /// It is not polled again. The rest is done when its own code is not running, and the game is at hand.
    pub(super) fn kill(&self, task: &Rc<Task>) {
        if !task.is_ended.replace(true) {
            self.tasks.borrow_mut().remove(&task.id);
            task.names().for_each(|name| _ = self.by_name.borrow_mut().remove(&(name, task.id)));
            self.doomed.borrow_mut().push_back(task.clone());
        }
    }

    /// Tells how many.
    pub(super) fn kill_if(&self, is_meant: impl Fn(&Task) -> bool) -> usize {
        let meant: Vec<_> =
            self.tasks.borrow().values().filter(|task| is_meant(task)).cloned().collect();
        meant.iter().for_each(|task| self.kill(task));
        meant.len()
    }

    fn dispose(&self, task: &Rc<Task>) {
        drop(task.future.take());
        // What was moved out of the future, or leaked.
        while let Some(slot) = { task.state.borrow_mut().slots.pop() } {
            self.disarm(task, slot);
        }
        while let Some(hold) = { task.state.borrow_mut().holds.pop() } {
            self.locks.release(task, &hold);
        }
    }

    pub(super) fn sweep(&self) {
        actor::look_up_late_handles();
        while let Some(task) = { self.doomed.borrow_mut().pop_front() } {
            // After a `Drop` that panics, a second try has the rest to do.
            while task.is_holding_anything()
                && let Err(mishap) = self.attempt(&task, || self.dispose(&task))
            {
                self.fail(&task, &format!("had ended, and a `Drop` of it {mishap}"));
            }
        }
        while let Some((task, job)) = { self.halts.borrow_mut().pop_front() } {
            let halt = || {
                job.halt(&task);
                drop(job);
            };
            self.attempt(&task, halt).unwrap_or_else(|mishap| self.fail(&task, &mishap));
        }
    }
}
