//! Named steps that can be looked at, jumped and aborted from outside.

use std::cell::Cell;
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;

use futures_concurrency::future::Race;
use serde::{Deserialize, Serialize};

use super::checkpoint::rounds;
use super::record::to_bytes;
use super::scheduler::{Due, Scheduler};
use super::task::{self, Place, Task};
use super::wait::{Kind, Wait};
use crate::runtime::nearest;

type Running<'a, T = ()> = Pin<Box<dyn Future<Output = T> + 'a>>;

trait Body {
    fn run(&self) -> Running<'_>;
}

impl<F: AsyncFn()> Body for F {
    fn run(&self) -> Running<'_> {
        Box::pin(self())
    }
}

/// Steps that run one after another when this is awaited. It gives `false` if it was aborted.
/// Each run of a step starts with a checkpoint.
#[must_use = "it does nothing unless it is awaited"]
pub struct Sequence<'a> {
    plan: Plan,
    bodies: Vec<Box<dyn Body + 'a>>,
    on_abort: Option<Box<dyn Body + 'a>>,
    at: Place,
}

struct Plan {
    name: String,
    /// Each with its number of runs.
    steps: Vec<(String, u32)>,
    loop_point: Option<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Position {
    /// A step, and how often it has run.
    At(usize, u32),
    Ended,
    Aborted,
}

impl<'a> Sequence<'a> {
    /// `:sequence` knows it by that name.
    #[track_caller]
    pub fn new(name: &str) -> Self {
        let plan = Plan { name: name.into(), steps: Vec::new(), loop_point: None };
        Self { plan, bodies: Vec::new(), on_abort: None, at: Location::caller() }
    }

    /// Adds a step that runs so many times in a row. With 0 it runs only when it is jumped to.
    pub fn step(mut self, name: &str, times: u32, body: impl AsyncFn() + 'a) -> Self {
        self.plan.steps.push((name.into(), times));
        self.bodies.push(Box::new(body));
        self
    }

    /// After the last step, it goes on with the one that is added next.
    pub fn loop_point(mut self) -> Self {
        self.plan.loop_point = Some(self.plan.steps.len());
        self
    }

    /// Runs after an abort has dropped the step that was under way. A kill does not run it.
    pub fn on_abort(self, handler: impl AsyncFn() + 'a) -> Self {
        Self { on_abort: Some(Box::new(handler)), ..self }
    }
}

impl Plan {
    fn first_from(&self, step: usize) -> Position {
        let runs = |from: usize| (from..self.steps.len()).find(|&at| self.steps[at].1 > 0);
        runs(step)
            .or_else(|| runs(self.loop_point?))
            .map_or(Position::Ended, |at| Position::At(at, 0))
    }
}

impl<'a> IntoFuture for Sequence<'a> {
    type Output = bool;
    type IntoFuture = Running<'a, bool>;

    fn into_future(self) -> Self::IntoFuture {
        let Self { plan, bodies, on_abort, at } = self;
        let plan = Rc::new(plan);
        Box::pin(async move {
            let round = async |position: &mut Position| {
                let Position::At(step, runs) = *position else { return false };
                if step >= bodies.len() {
                    // It is from a save, and an edit has removed steps.
                    task::require().diverge(at);
                }
                let finished = async {
                    bodies[step].run().await;
                    let is_done = runs + 1 >= plan.steps[step].1;
                    if is_done { plan.first_from(step + 1) } else { Position::At(step, runs + 1) }
                };
                let board = Board { plan: plan.clone(), step, runs, given: Cell::default() };
                *position =
                    (Wait::new(Kind::Order(board.into()), at).value(), finished).race().await;
                true
            };
            let end = rounds(plan.first_from(0), round, |goes_on| goes_on, at).await;
            if let (Position::Aborted, Some(handler)) = (end, on_abort) {
                handler.run().await;
            }
            matches!(end, Position::Ended)
        })
    }
}

/// Where a sequence is, while it listens for orders.
pub struct Board {
    plan: Rc<Plan>,
    step: usize,
    runs: u32,
    /// The position that it is to go to.
    pub given: Cell<Vec<u8>>,
}

impl Board {
    pub fn step(&self) -> &str {
        &self.plan.steps[self.step].0
    }

    pub fn describe(&self) -> String {
        format!("the step `{}` of `{}`", self.step(), self.plan.name)
    }

    fn draw(&self) -> String {
        let width = self.plan.steps.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let row = |(at, (name, times)): (usize, &(String, u32))| {
            let loops = if self.plan.loop_point == Some(at) { "  (loop point)" } else { "" };
            match at == self.step {
                true => format!("  ▶ {name:width$}  {} of {times}{loops}\n", self.runs + 1),
                false => format!("    {name:width$}  × {times}{loops}\n"),
            }
        };
        self.plan.steps.iter().enumerate().map(row).collect()
    }
}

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
    pub(super) fn order(&self, name: &str, step: Option<&str>) -> Result<(), String> {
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
