//! Serialises the tasks, and replays a saved task to bring it back to where it was.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::base::output;
use crate::call::context::Call;
use crate::call::member::Member;
use crate::tasks::record::log::{Log, Mode, NOWHERE, Record};
use crate::tasks::record::progress::{Progress, Waiting};
use crate::tasks::record::start::{ScriptKey, Start};
use crate::tasks::scheduler::listing;
use crate::tasks::scheduler::queues::{Scheduler, Task, current_task};
use crate::tasks::scheduler::routines::warn;
use crate::tasks::scheduler::scripts::{Factory, Pending};
use crate::tasks::task::lease;
use crate::tasks::task::slot::{Kind, Slot};

const FORMAT: u32 = 1;
const IN_A_TASK: &str = "a task is running; let it publish an event, and do this in the handler";

#[derive(Serialize, Deserialize)]
pub struct Saved<Body = Contents> {
    version: u32,
    contents: Body,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Contents {
    game_time: f64,
    chance: u64,
    /// The scripts and plugins that were running.
    #[serde(default)]
    seats: BTreeSet<ScriptKey>,
    /// The tasks, oldest first.
    tasks: Vec<(Start, Progress)>,
}

impl Scheduler {
    /// Serialises the tasks. Also returns messages about those that a load will not continue.
    pub(crate) fn save(&self) -> Result<(Vec<u8>, Vec<String>), String> {
        current_task().map_or(Ok(()), |_| Err(IN_A_TASK))?;
        let all: Vec<Rc<Task>> = self.tasks.borrow().values().cloned().collect();
        let running = all
            .iter()
            .filter_map(|task| Some((task.id, (*task.start.clone()?, self.progress_of(task)))));
        let mut tasks: BTreeMap<_, _> = running.collect();
        let pending = self.routines.pending.borrow();
        tasks.extend(
            pending.iter().map(|(&id, one)| (id, (one.start.clone(), one.progress.clone()))),
        );
        let contents = Contents {
            game_time: self.game_time(),
            chance: self.rng.borrow().get_seed(),
            seats: self.routines.taken_or_reserved(),
            tasks: tasks.into_values().collect(),
        };
        let bytes = rmp_serde::to_vec_named(&Saved { version: FORMAT, contents });
        let remarks = [
            listing::remark("Tasks typed at the prompt are not saved", &all, Task::is_typed),
            listing::remark("Spawned tasks are not saved", &all, |task| {
                task.start.is_none() && !task.is_typed()
            }),
            listing::remark(
                "These have run too long without a checkpoint, and a load restarts them",
                &all,
                |task| task.state.borrow().record.mode == Mode::Lost,
            ),
        ];
        Ok((
            bytes.expect("names and numbers can always be written"),
            remarks.into_iter().flatten().collect(),
        ))
    }

    fn progress_of(&self, task: &Task) -> Progress {
        let state = task.state.borrow();
        let waiting = |slot: &Slot| match &slot.kind {
            Kind::Time { until, .. } => Waiting::SecondsLeft(until - self.clock.get()),
            Kind::Work(job) => {
                Waiting::Work { state: job.work.borrow().save(), is_active: job.is_active.get() }
            }
            Kind::Lock(request) => Waiting::Ticket(request.ticket.get()),
            Kind::Frame | Kind::Event(_) | Kind::Sequence(_) => Waiting::Plain,
        };
        let unfinished = state.slots.iter().filter(|slot| slot.result.is_none());
        match state.record.mode {
            Mode::Live if state.record.place() == 0 => Progress::New,
            Mode::Live => Progress::Recorded(
                state.record.log.clone(),
                unfinished.map(|slot| (slot.place, waiting(slot))).collect(),
            ),
            _ => Progress::Lost,
        }
    }

    /// Decodes saved tasks. An empty slice stands for a game that had no tasks.
    pub(crate) fn read(bytes: &[u8]) -> Result<Contents, String> {
        current_task().map_or(Ok(()), |_| Err(IN_A_TASK))?;
        if bytes.is_empty() {
            return Ok(Contents::default());
        }
        let damaged = |error| format!("the saved tasks are damaged ({error}); load another save");
        match rmp_serde::from_slice::<Saved<IgnoredAny>>(bytes).map_err(damaged)?.version {
            FORMAT => Ok(rmp_serde::from_slice::<Saved>(bytes).map_err(damaged)?.contents),
            other => {
                Err(format!("the tasks were saved in format {other}; update the game to read them"))
            }
        }
    }

    /// Ends the current tasks, and queues the saved ones to be replayed when the console next
    /// settles. Returns a message about the typed tasks that it has ended.
    pub(crate) fn load(&self, call: Call<'_>, saved: Contents) -> Option<String> {
        let all: Vec<Rc<Task>> = self.tasks.borrow().values().cloned().collect();
        // If a script is newer than the save, the save has nothing to replace the tasks of its
        // `init`.
        let stays = |task: &Task| match &task.start {
            _ if task.is_typed() || !task.state.borrow().holds.is_empty() => false,
            Some(start) => start.is_from_init && !saved.seats.contains(&start.script_key()),
            None => true,
        };
        self.kill_if(|task| !stays(task));
        lease::offer(call, || self.sweep());
        self.clock_offset.set(saved.game_time - self.clock.get());
        self.rng.borrow_mut().seed(saved.chance);
        self.routines.pending.take();
        self.routines.reserve_unless_taken(saved.seats);
        for (start, progress) in saved.tasks {
            self.routines.queue(self.new_id(), start, progress);
        }
        listing::remark("Tasks typed at the prompt have ended", &all, Task::is_typed)
    }

    /// Replays a saved task, or restarts it if that fails. The game must be on offer (see `lease`).
    pub(crate) fn continue_saved(
        self: &Rc<Self>,
        id: u64,
        pending: Pending,
        member: Rc<Member>,
        factory: &Factory,
    ) {
        let Pending { start, progress, .. } = pending;
        let reason = match progress {
            Progress::New => None,
            Progress::Lost => Some("it had run too long without a checkpoint".to_owned()),
            Progress::Recorded(log, waits) => {
                let task = self.create(id, start.clone(), member.clone(), factory);
                let Err(reason) = output::muted(|| self.replay(&task, log, waits)) else {
                    return self.warn_of_altered_value(&task);
                };
                Some(reason)
            }
        };
        if let Some(reason) = reason {
            warn(&format!("task {id} `{start}` restarts from its beginning: {reason}"));
        }
        self.launch(id, start, member, factory);
    }

    fn warn_of_altered_value(&self, task: &Task) {
        if let Some(at) = task.state.borrow().altered_at {
            warn(&format!(
                "{task} may go on differently: its value at {} has come back changed, as the order \
                 of a `HashMap` or `HashSet` does; use a `BTreeMap`, a `BTreeSet` or a `Vec`",
                self.describe(at)
            ));
        }
    }

    fn replay(&self, task: &Rc<Task>, log: Log, waits: Vec<(u32, Waiting)>) -> Result<(), String> {
        task.state.borrow_mut().record = Record::new(Mode::Replaying(0), log);
        let mut has_arrived = false;
        let ended = self.attempt(task, || {
            has_arrived =
                follow_record(task).and_then(|()| self.restore_waits(task, waits)).is_some();
        });
        let holds = task.state.borrow().holds.clone();
        let reason = match (task.state.borrow().diverged_at, ended) {
            (Some(at), _) => format!(
                "its call at {} differs from the record, as after an edit",
                self.describe(at)
            ),
            (None, Err(failure)) => format!("in the replay it {failure}"),
            _ if !has_arrived => "its calls differ from the record, as after an edit".into(),
            _ if holds.iter().all(|hold| self.locks.register(task, hold)) => String::new(),
            _ => "another task has locked an actor that it held".into(),
        };
        let mut state = task.state.borrow_mut();
        if reason.is_empty() {
            state.record.mode = Mode::Live;
            state
                .slots
                .iter()
                .filter(|slot| slot.result.is_none())
                .for_each(|slot| self.arm(task, slot));
            return Ok(());
        }
        state.record.mode = Mode::Diverged;
        drop(state);
        self.kill(task);
        self.sweep();
        Err(reason)
    }

    fn restore_waits(&self, task: &Task, waits: Vec<(u32, Waiting)>) -> Option<()> {
        let (mut state, mut jobs) = (task.state.borrow_mut(), Vec::new());
        let unfinished: Vec<_> =
            state.slots.iter_mut().filter(|slot| slot.result.is_none()).collect();
        unfinished
            .iter()
            .map(|slot| slot.place)
            .eq(waits.iter().map(|&(place, _)| place))
            .then_some(())?;
        for (slot, (_, waiting)) in unfinished.into_iter().zip(waits) {
            match (&mut slot.kind, waiting) {
                (Kind::Time { until, .. }, Waiting::SecondsLeft(left)) => {
                    *until = self.clock.get() + left.max(0.0)
                }
                (Kind::Work(job), Waiting::Work { state, is_active }) => {
                    jobs.push((job.clone(), state, is_active))
                }
                (Kind::Lock(request), Waiting::Ticket(ticket)) => request.ticket.set(ticket),
                (_, Waiting::Plain) => {}
                _ => return None,
            }
        }
        drop(state);
        jobs.into_iter().try_for_each(|(job, state, is_active)| {
            job.work.borrow_mut().restore(&state).ok().map(|()| job.is_active.set(is_active))
        })
    }
}

/// Replays the record. Returns `None` unless the task makes all the recorded calls and then waits.
fn follow_record(task: &Task) -> Option<()> {
    while !task.state.borrow().record.is_at_its_end() {
        let mut state = task.state.borrow_mut();
        let (place, value) = state.record.replay_wake()?;
        let serial = match place {
            NOWHERE => 0,
            _ => state.slots.iter().find(|slot| slot.place == place)?.serial,
        };
        drop(state);
        task.resume(serial, value).is_pending().then_some(())?;
    }
    Some(())
}
