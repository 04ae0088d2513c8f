//! Describes the tasks for the user.

use std::rc::Rc;

use crate::base::bounded::format_bounded;
use crate::tasks::scheduler::queues::{Scheduler, Task};
use crate::tasks::task::actor::Actor;
use crate::tasks::task::slot::{Kind, Slot};

const MOST_LISTED: usize = 200;
const MOST_NAMED: usize = 5;
const LONGEST_WAIT: usize = 120;

impl Scheduler {
    /// Returns a table of two columns: each task, and what it is waiting for and where.
    pub fn list(&self) -> Vec<(String, String)> {
        let (tasks, pending) = (self.tasks.borrow().clone(), self.routines.pending.borrow());
        let running =
            tasks.values().map(|task| (task.id, task.name.clone(), self.activities(task)));
        let waiting = pending.iter().map(|(&id, pending)| {
            (id, pending.start.to_string(), vec!["waits until its script runs".into()])
        });
        let mut rows = Vec::new();
        for (id, name, activities) in running.chain(waiting).take(MOST_LISTED) {
            rows.extend(
                [format!("{id:>3}  {name}")]
                    .into_iter()
                    .chain(std::iter::repeat(String::new()))
                    .zip(activities),
            );
        }
        let rest = (tasks.len() + pending.len()).saturating_sub(MOST_LISTED);
        rows.extend((rest > 0).then(|| (format!("and {rest} more"), String::new())));
        rows
    }

    /// Returns the number and name of every task.
    pub fn names(&self) -> Vec<(u64, String)> {
        let (tasks, pending) = (self.tasks.borrow(), self.routines.pending.borrow());
        let waiting = pending.iter().map(|(&id, pending)| (id, pending.start.to_string()));
        tasks.values().map(|task| (task.id, task.name.clone())).chain(waiting).collect()
    }

    fn activities(&self, task: &Task) -> Vec<String> {
        let state = task.state.borrow();
        let waits = state.slots.iter().take(MOST_NAMED);
        let mut rows: Vec<String> = waits
            .map(|slot| {
                format!("waits for {}, at {}", self.awaited(task, slot), self.describe(slot.at))
            })
            .collect();
        match state.slots.len() {
            0 => rows.push("waits for a future that is not the console's".into()),
            1..=MOST_NAMED => {}
            count => rows.push(format!("and for {} more", count - MOST_NAMED)),
        }
        rows.extend(state.holds.iter().map(|hold| format!("holds {}", names_of(&hold.actors))));
        rows
    }

    fn awaited(&self, task: &Task, slot: &Slot) -> String {
        let held_by = |actors: &[Actor]| {
            let holder =
                actors.iter().find_map(|actor| self.locks.holder(actor.known_entity()?, task));
            holder.map_or(String::new(), |holder| format!(" (locked by task {})", holder.id))
        };
        match &slot.kind {
            Kind::Frame => "the next frame".into(),
            Kind::Time { until, .. } => format!("{:.2} s more", until - self.clock.get()),
            Kind::Work(job) => {
                let work =
                    format_bounded(format_args!("{}", job.work.borrow().describe()), LONGEST_WAIT);
                match job.actor.as_slice() {
                    [] => work,
                    actor => format!("{}{}: {work}", names_of(actor), held_by(actor)),
                }
            }
            Kind::Event(event_wait) => format!("the event `{}`", event_wait.pattern),
            Kind::Lock(request) if request.ticket.get() == Some(0) => "the next frame".into(),
            Kind::Lock(request) => {
                format!("a lock on {}{}", names_of(&request.actors), held_by(&request.actors))
            }
            Kind::Sequence(cursor) => cursor.describe(),
        }
    }
}

fn names_of(actors: &[Actor]) -> String {
    Vec::from_iter(actors.iter().map(|actor| format!("`{}`", actor.name()))).join(", ")
}

/// Returns a sentence that names the tasks which match `is_meant`, or `None` if none does.
pub fn remark(start: &str, tasks: &[Rc<Task>], is_meant: impl Fn(&Task) -> bool) -> Option<String> {
    let meant: Vec<&Rc<Task>> = tasks.iter().filter(|task| is_meant(task)).collect();
    let named =
        Vec::from_iter(meant.iter().take(MOST_NAMED).map(|task| task.to_string())).join(", ");
    match meant.len() {
        0 => None,
        1..=MOST_NAMED => Some(format!("{start}: {named}.")),
        count => Some(format!("{start}: {named} and {} more.", count - MOST_NAMED)),
    }
}
