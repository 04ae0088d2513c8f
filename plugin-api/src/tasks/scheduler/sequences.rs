//! Lists, jumps and aborts the running sequences.

use std::rc::Rc;

use crate::base::names::nearest;
use crate::tasks::record::log::to_bytes;
use crate::tasks::scheduler::queues::{Due, Scheduler, Task};
use crate::tasks::task::plan::{Board, Position};
use crate::tasks::task::slot::Kind;

/// A sequence, with its task and the serial of its wait for an order.
type Posted = (Rc<Task>, u64, Rc<Board>);

impl Scheduler {
    /// Each sequence that is running, with its steps.
    pub fn list_sequences(&self, name: Option<&str>) -> Result<String, String> {
        let draw = |(task, _, board): &Posted| {
            format!("`{}`, in {task}\n{}", board.plan.name, board.draw())
        };
        Ok(self.boards(name)?.iter().map(draw).collect())
    }

    /// Has every sequence of that name go to a step, or with `None` be aborted.
    pub(crate) fn order(&self, name: &str, step: Option<&str>) -> Result<(), String> {
        for (task, serial, board) in self.boards(Some(name))? {
            let names = || board.plan.steps.iter().map(|(name, _)| &**name);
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
            board.given.set(to_bytes(&position));
            self.ready.borrow_mut().push(Due::new(&task, serial));
        }
        Ok(())
    }

    fn boards(&self, name: Option<&str>) -> Result<Vec<Posted>, String> {
        let mut boards = Vec::new();
        for task in self.tasks.borrow().values() {
            boards.extend(task.state.borrow().slots.iter().filter_map(|slot| match &slot.kind {
                Kind::Order(board) => Some((task.clone(), slot.serial, board.clone())),
                _ => None,
            }));
        }
        let Some(name) = name else { return Ok(boards) };
        let near = nearest(name, boards.iter().map(|(.., board)| &*board.plan.name));
        let hint =
            near.map_or("`:sequence` lists them".into(), |near| format!("did you mean `{near}`?"));
        boards.retain(|(.., board)| board.plan.name == name);
        if boards.is_empty() {
            Err(format!("no sequence `{name}` is running; {hint}"))
        } else {
            Ok(boards)
        }
    }
}
