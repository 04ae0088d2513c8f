//! Named steps that can be inspected, jumped between and aborted from outside the task.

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

/// Named steps that run in order when the sequence is awaited. The result is `false` if it was
/// aborted. Each run of a step starts with a checkpoint.
///
/// ```
/// use sideline_api::tasks::{Sequence, next_frame, with_game};
///
/// struct Game {
///     log: Vec<&'static str>,
/// }
///
/// async fn act(what: &'static str) {
///     with_game(|game: &mut Game| game.log.push(what));
///     next_frame().await;
/// }
///
/// let mut game = Game { log: Vec::new() };
/// # let mut services = sideline_api::runtime::Services::default();
/// # let (tasks, scheduler) = (services.tasks.clone(), services.scheduler());
/// # let mut play = |game: &mut Game, dt| {
/// #     services.call(game, None, |call| scheduler.settle(call));
/// #     services.call(game, None, |call| scheduler.advance(call, dt));
/// # };
/// tasks.spawn("guard", async {
///     Sequence::new("patrol")
///         .step("walk", 2, async || act("walk").await)
///         .step("rest", 1, async || act("rest").await)
///         .await;
/// });
///
/// for _ in 0..3 {
///     play(&mut game, 1.0); // The console plays a frame.
/// }
/// assert_eq!(game.log, ["walk", "walk", "rest"]);
/// ```
#[must_use = "it does nothing unless it is awaited"]
pub struct Sequence<'a> {
    plan: Plan,
    bodies: Vec<Box<dyn Body + 'a>>,
    on_abort: Option<Box<dyn Body + 'a>>,
    at: CallSite,
}

impl<'a> Sequence<'a> {
    /// Creates an empty sequence. The `:sequence` command refers to it by `name`.
    #[track_caller]
    pub fn new(name: &str) -> Self {
        let plan = Plan { name: name.into(), steps: Vec::new(), loop_point: None };
        Self { plan, bodies: Vec::new(), on_abort: None, at: Location::caller() }
    }

    /// Adds a step that runs `times` times in a row. With 0, it runs only when it is jumped to.
    pub fn step(mut self, name: &str, times: u32, body: impl AsyncFn() + 'a) -> Self {
        self.plan.steps.push((name.into(), times));
        self.bodies.push(Box::new(body));
        self
    }

    /// Makes the sequence loop: after the last step, it continues with the step that is added next.
    pub fn loop_point(mut self) -> Self {
        self.plan.loop_point = Some(self.plan.steps.len());
        self
    }

    /// Sets a handler that runs after an abort has dropped the current step. Killing the task does
    /// not run it.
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
                    // The position comes from a save, and an edit has removed steps since then.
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
