//! Tasks that have a name in a script or plugin, and so can be started again: by a reload or a load.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::lease;
use super::record::from_bytes;
use super::saving::Progress;
use super::scheduler::{Due, Scheduler};
use super::task::{BoxFuture, Task};
use crate::EntityId;
use crate::runtime::Member;
use crate::runtime::output::{self, OutputKind};

/// The routine that a script's own name stands for.
const RUN: &str = "run";

/// A script's `run`.
pub type Run = fn() -> BoxFuture;

/// The future of a script that has no `run`.
pub type NoRun = std::future::Ready<()>;

/// It runs none of the routine's code, which is left to the future.
pub type Factory = Rc<dyn Fn(Vec<u8>) -> BoxFuture>;

/// What is `Copy` has no `Drop` that would need a guard.
pub fn routine_of<Argument: DeserializeOwned + 'static>(
    body: impl AsyncFn(Argument) + Copy + 'static,
) -> Factory {
    Rc::new(move |argument| {
        Box::pin(async move {
            body(from_bytes(&argument).unwrap_or_else(|error| misfit(&argument, &error))).await
        })
    })
}

fn misfit(argument: &[u8], error: &str) -> ! {
    std::panic::resume_unwind(Box::new(match argument {
        [] => "it takes an argument, which only its script's `cx.start_task` can pass".to_owned(),
        _ => format!("its argument does not fit its function: {error}"),
    }))
}

/// How a task was started.
#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    pub(super) unit: String,
    pub(super) routine: String,
    pub(super) entity: Option<EntityId>,
    pub(super) argument: Vec<u8>,
    /// The next `init` starts it again, so a reload need not.
    pub(super) is_from_init: bool,
}

impl Start {
    /// `name` is `SCRIPT` or `SCRIPT/TASK`.
    pub(super) fn named(name: &str, entity: Option<EntityId>) -> Self {
        let (unit, routine) = name.split_once('/').unwrap_or((name, RUN));
        Self {
            unit: unit.into(),
            routine: routine.into(),
            entity,
            argument: Vec::new(),
            is_from_init: false,
        }
    }

    pub(super) fn seat(&self) -> SeatKey {
        (self.unit.clone(), self.entity)
    }
}

/// A script or plugin, and the entity that it is attached to.
pub type SeatKey = (String, Option<EntityId>);

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.routine {
            RUN => f.write_str(&self.unit),
            routine => write!(f, "{}/{routine}", self.unit),
        }
    }
}

/// A script or plugin that has started, in one place.
struct Seat {
    member: Rc<Member>,
    factories: BTreeMap<String, Factory>,
}

/// A task whose script is not running.
pub struct Pending {
    pub start: Start,
    pub progress: Progress,
    stage: Patience,
}

#[derive(Clone, Copy, PartialEq)]
enum Patience {
    New,
    /// Its script has been asked to attach.
    Asked,
    Reported,
}

#[derive(Default)]
pub struct Routines {
    seats: RefCell<BTreeMap<SeatKey, Seat>>,
    /// They ran in the save that was loaded, which has what became of the tasks of their `init`.
    /// So that starts none when they are taken.
    reserved: RefCell<BTreeSet<SeatKey>>,
    /// By the id that each task will have.
    pub pending: RefCell<BTreeMap<u64, Pending>>,
    pub has_news: Cell<bool>,
    /// The member whose `init` is running.
    initialising: Cell<Option<u64>>,
    /// Until then, a script that is missing may only be late.
    is_ready: Cell<bool>,
}

impl Routines {
    pub fn clear(&self) {
        drop((self.seats.take(), self.pending.take()));
    }

    pub fn taken_or_reserved(&self) -> BTreeSet<SeatKey> {
        self.seats.borrow().keys().chain(&*self.reserved.borrow()).cloned().collect()
    }

    pub fn reserve_unless_taken(&self, mut seats: BTreeSet<SeatKey>) {
        seats.retain(|key| !self.seats.borrow().contains_key(key));
        self.reserved.replace(seats);
    }

    pub fn queue(&self, id: u64, start: Start, progress: Progress) {
        self.pending.borrow_mut().insert(id, Pending { start, progress, stage: Patience::New });
        self.has_news.set(true);
    }

    /// `None` unless its script is running there.
    fn find(&self, start: &Start) -> Option<(Rc<Member>, Option<Factory>)> {
        let seats = self.seats.borrow();
        let seat = seats.get(&start.seat())?;
        Some((seat.member.clone(), seat.factories.get(&start.routine).cloned()))
    }
}

fn key_of(member: &Member) -> Option<SeatKey> {
    Some((member.unit.as_ref()?.name.clone(), member.entity()))
}

impl Scheduler {
    /// Takes in a script or plugin, and has it `init`.
    pub fn seat<T>(&self, member: &Rc<Member>, run: Option<Run>, init: impl FnOnce() -> T) -> T {
        let factory = |run: Run| -> (String, Factory) {
            (RUN.into(), Rc::new(move |_| Box::pin(async move { run().await })))
        };
        let seat =
            Seat { member: member.clone(), factories: run.map(factory).into_iter().collect() };
        self.routines.seats.borrow_mut().extend(key_of(member).map(|key| (key, seat)));
        self.routines.has_news.set(true);
        self.routines.initialising.set(Some(member.id));
        let result = init();
        self.routines.initialising.set(None);
        key_of(member).inspect(|key| _ = self.routines.reserved.borrow_mut().remove(key));
        result
    }

    /// Ends the members' tasks.
    pub(crate) fn unseat(&self, members: &[Rc<Member>], is_among_them: impl Fn(u64) -> bool) {
        for key in members.iter().filter_map(|member| key_of(member)) {
            self.routines.seats.borrow_mut().remove(&key);
        }
        self.kill_if(|task| task.owner.as_ref().is_some_and(|owner| is_among_them(owner.id)));
    }

    /// Call when what was there at the start has been loaded.
    pub fn expect_no_more_scripts(&self) {
        self.routines.is_ready.set(true);
        self.routines.has_news.set(true);
    }

    /// Call before a reload ends them. They start anew when the console next settles, in whichever
    /// build is running then.
    pub fn restart_tasks_of(&self, is_reloaded: impl Fn(&str) -> bool) {
        for start in self.tasks.borrow().values().filter_map(|task| task.start.as_deref()) {
            if !start.is_from_init && is_reloaded(&start.unit) {
                self.routines.queue(self.new_id(), start.clone(), Progress::New);
            }
        }
    }

    /// The places where that script runs and has that routine.
    pub fn places_of(&self, name: &str) -> Vec<Option<EntityId>> {
        let (start, seats) = (Start::named(name, None), self.routines.seats.borrow());
        let own = seats
            .range((start.unit.clone(), None)..)
            .take_while(|((unit, _), _)| *unit == start.unit);
        own.filter(|(_, seat)| seat.factories.contains_key(&start.routine))
            .map(|(key, _)| key.1)
            .collect()
    }

    #[track_caller]
    pub(crate) fn add_routine(&self, member: Option<&Rc<Member>>, name: &str, factory: Factory) {
        let mut seats = self.routines.seats.borrow_mut();
        let Some(seat) = member.and_then(|member| seats.get_mut(&key_of(member)?)) else {
            panic!("only a script or a plugin can add a task, from its `init` on")
        };
        seat.factories.insert(name.into(), factory);
    }

    #[track_caller]
    pub(crate) fn start_own(
        self: &Rc<Self>,
        member: Option<&Rc<Member>>,
        name: &str,
        argument: Vec<u8>,
    ) -> u64 {
        let start = member.and_then(|member| key_of(member)).map(|(unit, entity)| Start {
            argument,
            routine: name.into(),
            ..Start::named(&unit, entity)
        });
        match start.filter(|start| matches!(self.routines.find(start), Some((_, Some(_))))) {
            Some(start) => self.start(start),
            None => {
                panic!("this script or plugin has no task `{name}`; call `add_task` in its `init`")
            }
        }
    }

    #[track_caller]
    pub(super) fn start(self: &Rc<Self>, start: Start) -> u64 {
        let id = self.next_id();
        match self.routines.find(&start) {
            Some((member, Some(factory))) => {
                let is_from_init = self.routines.initialising.get() == Some(member.id);
                if !is_from_init || !self.routines.reserved.borrow().contains(&start.seat()) {
                    self.launch(id, Start { is_from_init, ..start }, member, &factory);
                }
            }
            _ => self.routines.queue(id, start, Progress::New),
        }
        id
    }

    pub(super) fn launch(
        self: &Rc<Self>,
        id: u64,
        start: Start,
        member: Rc<Member>,
        factory: &Factory,
    ) {
        let task = self.create(id, start, member, factory);
        self.ready.borrow_mut().push(Due::new(&task, 0));
    }

    pub(super) fn create(
        self: &Rc<Self>,
        id: u64,
        start: Start,
        member: Rc<Member>,
        factory: &Factory,
    ) -> Rc<Task> {
        let name = match &member.attached_to {
            Some((_, entity)) => format!("{start} on {entity}"),
            None => start.to_string(),
        };
        let future = factory(start.argument.clone());
        self.add((id, name), Some(member), Some(start), future)
    }

    /// Not before all have had their scripts attached, since their order and their locks depend on
    /// each other. The game must be on offer.
    pub(super) fn start_pending(self: &Rc<Self>) {
        if !self.routines.has_news.take() || self.ask_for_attachments() {
            return;
        }
        for (id, mut pending) in self.routines.pending.take() {
            let Pending { start, stage, .. } = &mut pending;
            match self.routines.find(start) {
                Some((member, Some(factory))) => self.continue_saved(id, pending, member, &factory),
                Some((member, None)) => warn(&format!(
                    "`{start}` cannot start: {member} has no task `{}`",
                    start.routine
                )),
                None if start.entity.is_some_and(|entity| !super::actor::exists(entity)) => {}
                None => {
                    if self.routines.is_ready.get()
                        && std::mem::replace(stage, Patience::Reported) != Patience::Reported
                    {
                        warn(&format!(
                            "task {id} `{start}` waits until its script runs; `:kill {id}` ends it"
                        ));
                    }
                    self.routines.pending.borrow_mut().insert(id, pending);
                }
            }
        }
        self.locks.hand_over();
    }

    fn ask_for_attachments(&self) -> bool {
        for Pending { start, stage, .. } in self.routines.pending.borrow_mut().values_mut() {
            if let (Patience::New, Some(entity)) = (*stage, start.entity) {
                *stage = Patience::Asked;
                lease::borrow(|call| call.desk.ask(&start.unit, entity, true));
                self.routines.has_news.set(true);
            }
        }
        self.routines.has_news.get()
    }
}

pub fn warn(text: &str) {
    output::write_row(OutputKind::Warn, format_args!("{text}"));
}
