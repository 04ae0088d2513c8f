//! Reacts to a change of locks: suspends the actions on locked actors, and reports deadlocks.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::base::output::{self, OutputKind};
use crate::tasks::scheduler::queues::{Due, Scheduler, Task};
use crate::tasks::task::actor::Actor;
use crate::tasks::task::slot::Kind;

/// A task waits for an actor that another holds.
struct Edge {
    waiter: Rc<Task>,
    actor: Actor,
    holder: Rc<Task>,
}

impl Scheduler {
    /// Call this before the frame's tasks run, so that halting an action cannot undo what the
    /// lock's new holder does.
    pub(crate) fn review_locks(&self, due: &[Due]) {
        let mut edges: BTreeMap<u64, Vec<Edge>> = BTreeMap::new();
        let mut is_kept_from = |waiter: &Rc<Task>, actor: &Actor| {
            let holder = actor.known_entity().and_then(|entity| self.locks.holder(entity, waiter));
            let edge =
                holder.map(|holder| Edge { waiter: waiter.clone(), actor: actor.clone(), holder });
            edge.map(|edge| edges.entry(waiter.id).or_default().push(edge)).is_some()
        };
        for (task, request) in self.locks.queue.borrow().values() {
            request.actors.iter().for_each(|actor| _ = is_kept_from(task, actor));
        }
        for Due { task, serial, .. } in due {
            if let Some(Kind::Work(job)) =
                task.state.borrow_mut().slot(*serial).map(|slot| &slot.kind)
                && job.actor.as_ref().is_some_and(|actor| is_kept_from(task, actor))
            {
                self.halts.borrow_mut().push_back((task.clone(), job.clone()));
            }
        }
        self.report_cycles(&edges);
    }

    fn report_cycles(&self, edges: &BTreeMap<u64, Vec<Edge>>) {
        let known = self.locks.reported.take();
        for cycle in cycles_of(edges) {
            let ids = BTreeSet::from_iter(cycle.iter().map(|edge| edge.waiter.id));
            let ids = Vec::from_iter(ids);
            if !known.contains(&ids) {
                let rows = cycle.iter().map(|Edge { waiter, actor, holder }| {
                    format!(
                        "  {waiter} waits for `{}`, which task {} holds\n",
                        actor.name(),
                        holder.id
                    )
                });
                let (rows, cure) =
                    (rows.collect::<String>(), "`:kill` one, and lock both with `lock_all`.");
                let report = format_args!("tasks wait for each other in a cycle:\n{rows}  {cure}");
                output::write_line(OutputKind::Error, report);
            }
            self.locks.reported.borrow_mut().push(ids);
        }
    }
}

/// Finds the cycles with an iterative depth-first search.
fn cycles_of(edges: &BTreeMap<u64, Vec<Edge>>) -> Vec<Vec<&Edge>> {
    let mut untried: BTreeMap<u64, _> =
        edges.iter().map(|(&id, edges)| (id, edges.iter())).collect();
    let (mut cycles, mut path) = (Vec::new(), Vec::<&Edge>::new());
    for &root in edges.keys() {
        let mut on_path = BTreeMap::from([(root, 0)]);
        loop {
            let here = path.last().map_or(root, |edge| edge.holder.id);
            match untried.get_mut(&here).and_then(Iterator::next) {
                Some(edge) => match on_path.get(&edge.holder.id) {
                    Some(&from) => cycles.push([&path[from..], &[edge]].concat()),
                    None => {
                        path.push(edge);
                        on_path.insert(edge.holder.id, path.len());
                    }
                },
                None if path.pop().is_some() => _ = on_path.remove(&here),
                None => break,
            }
        }
    }
    cycles
}
