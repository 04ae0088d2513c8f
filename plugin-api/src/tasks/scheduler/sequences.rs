//! Lists, jumps and aborts the running sequences.

use std::rc::Rc;

use crate::base::names::nearest;
use crate::tasks::record::log::to_bytes;
use crate::tasks::scheduler::queues::{Due, Scheduler, Task};
use crate::tasks::task::plan::{Position, SequenceCursor};
use crate::tasks::task::slot::Kind;

/// A sequence, with its task and the serial number of its wait for a jump or an abort.
type RunningSequence = (Rc<Task>, u64, Rc<SequenceCursor>);

impl Scheduler {
    /// Describes each running sequence and its steps.
    pub fn list_sequences(&self, name: Option<&str>) -> Result<String, String> {
        let draw = |(task, _, cursor): &RunningSequence| {
            format!("`{}`, in {task}\n{}", cursor.plan.name, cursor.draw())
        };
        Ok(self.cursors(name)?.iter().map(draw).collect())
    }

    /// Makes every sequence of that name jump to a step. With `None`, it aborts them.
    pub(crate) fn order(&self, name: &str, step: Option<&str>) -> Result<(), String> {
        for (task, serial, cursor) in self.cursors(Some(name))? {
            let names = || cursor.plan.steps.iter().map(|(name, _)| &**name);
            let position = match step {
                None => Position::Aborted,
                Some(step) => names()
                    .position(|name| name == step)
                    .map(|at| Position::At(at, 0))
                    .ok_or_else(|| {
                    format!(
                        "`{name}` has no step `{step}`, only `{}`",
                        Vec::from_iter(names()).join("`, `")
                    )
                })?,
            };
            cursor.target.set(to_bytes(&position));
            self.ready.borrow_mut().push(Due::new(&task, serial));
        }
        Ok(())
    }

    fn cursors(&self, name: Option<&str>) -> Result<Vec<RunningSequence>, String> {
        let mut cursors = Vec::new();
        for task in self.tasks.borrow().values() {
            cursors.extend(task.state.borrow().slots.iter().filter_map(|slot| match &slot.kind {
                Kind::Sequence(cursor) => Some((task.clone(), slot.serial, cursor.clone())),
                _ => None,
            }));
        }
        let Some(name) = name else { return Ok(cursors) };
        let near = nearest(name, cursors.iter().map(|(.., cursor)| &*cursor.plan.name));
        let hint =
            near.map_or("`:sequence` lists them".into(), |near| format!("did you mean `{near}`?"));
        cursors.retain(|(.., cursor)| cursor.plan.name == name);
        if cursors.is_empty() {
            Err(format!("no sequence `{name}` is running; {hint}"))
        } else {
            Ok(cursors)
        }
    }
}
