//! Named steps that can be looked at, jumped and aborted from outside.

use std::cell::Cell;
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;

use futures_concurrency::future::Race;

use crate::tasks::ops::checkpoint::rounds;
use crate::tasks::ops::future::Wait;
use crate::tasks::scheduler::queues::require_task;
use crate::tasks::task::plan::{Plan, Position, SequenceCursor};
use crate::tasks::task::slot::{CallSite, Kind};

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
    at: CallSite,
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
                    require_task().state.diverge(at);
                }
                let finished = async {
                    bodies[step].run().await;
                    let is_done = runs + 1 >= plan.steps[step].1;
                    if is_done { plan.first_from(step + 1) } else { Position::At(step, runs + 1) }
                };
                let cursor =
                    SequenceCursor { plan: plan.clone(), step, runs, target: Cell::default() };
                *position =
                    (Wait::new(Kind::Sequence(cursor.into()), at).value(), finished).race().await;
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
