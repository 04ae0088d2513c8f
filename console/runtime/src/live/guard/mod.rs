//! Runs loaded code so that the game survives its panics, endless loops and runaway recursion.

pub mod watchdog;

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Once;
use std::thread;
use std::time::Duration;

use sideline_api::runtime::output::{self, OutputKind};
use sideline_api::runtime::watch::{self, Interrupt};
use sideline_api::runtime::{FrameTime, Pace, stack};
use sideline_common::messages::library::LIBRARY_PREFIX;

use self::watchdog::{Run, Watchdog};
use crate::live::load::origin::Origin;
use crate::live::system::OwnStack;
use crate::live::{load, system};
use crate::types::reply::Status;

/// Used in place of a line's id while other code runs: a command, a script or a handler.
pub const NO_LINE: u64 = u64::MAX;

const OUT_OF_SHARED_TIME: &str = "the scripts, handlers, tasks and pins of its frame had used up their time; `:timeout` sets the limit";

thread_local!(static LAST_PANIC: RefCell<Option<(String, Origin)>> = const { RefCell::new(None) });

/// The reason why guarded code did not run to completion.
pub struct RunError {
    /// [`Status::Panic`] or [`Status::Interrupted`], or [`Status::Error`] for a line whose `?`
    /// returned an error.
    pub status: Status,
    pub reason: String,
    /// Where it happened. That is unknown if the game has replaced the panic hook.
    pub origin: Option<Origin>,
}

impl RunError {
    pub fn verb(&self) -> &'static str {
        if self.status == Status::Panic { "panicked" } else { "interrupted" }
    }

    /// Describes the error, in words that follow the name of the script, plugin or handler that
    /// failed.
    pub fn report(&self) -> String {
        let verb = if self.status == Status::Panic { "panicked" } else { "was interrupted" };
        let place = self.origin.as_ref().map(|origin| format!(" at {}", origin.describe_row()));
        format!("{verb}{}: {}", place.unwrap_or_default(), self.reason)
    }
}

pub struct Guard {
    pub timeout: Cell<Option<Duration>>,
    pub watchdog: Watchdog,
    stack: OwnStack,
    /// The innermost guarded call that is running.
    watched: Cell<Option<Run>>,
}

impl Guard {
    pub fn new(timeout: Option<Duration>) -> Self {
        let _ = stack::FIND_BOUNDS.set(system::stack_bounds);
        let (watchdog, stack) = (Watchdog::start(), OwnStack::new());
        Self { timeout: Cell::new(timeout), watchdog, stack, watched: Cell::new(None) }
    }

    /// Runs `body` with a time limit of its own.
    pub fn run<T>(&self, line: u64, body: impl FnOnce() -> T) -> Result<T, RunError> {
        self.run_for(Run::starting_now(line, self.timeout.get()), body)
    }

    /// Runs a script, a handler, a task or a pin. These share one time limit with everything else
    /// in their frame.
    pub fn run_in_frame<T>(
        &self,
        line: u64,
        frame: &FrameTime,
        body: impl FnOnce() -> T,
    ) -> Result<T, RunError> {
        let (limit, before, pace) = (self.timeout.get(), frame.spent(), frame.pace());
        let run = Run::starting_now(line, frame.allowance(limit));
        let ended = self.run_for(run, body);
        let was_stopped = ended
            .as_ref()
            .is_err_and(|it| it.status == Status::Interrupted && it.reason != watch::TOO_DEEP);
        // Nested calls must not count twice: their time is already part of this call's.
        frame.note(before + run.started.elapsed(), limit, was_stopped);
        let has_shared = pace != Pace::InTime || limit.is_some_and(|limit| before > limit / 2);
        ended.map_err(|error| match was_stopped && has_shared {
            true => RunError { reason: OUT_OF_SHARED_TIME.into(), ..error },
            false => error,
        })
    }

    fn run_for<T>(&self, run: Run, body: impl FnOnce() -> T) -> Result<T, RunError> {
        self.stack.run(|| self.run_here(run, body))
    }

    fn run_here<T>(&self, run: Run, body: impl FnOnce() -> T) -> Result<T, RunError> {
        let (outer_panic, outer_watched) = (LAST_PANIC.take(), self.watched.replace(Some(run)));
        // This order ensures that neither the outer call's alarm nor this call's is lost or
        // attributed to the wrong call.
        if outer_watched.is_some() {
            self.watchdog.watch(None);
        }
        let outer = watch::begin();
        self.watchdog.watch(Some(run));
        let ended = panic::catch_unwind(AssertUnwindSafe(body)).map_err(|payload| {
            let reason = watch::describe(&*payload);
            // The line may have caught the recorded panic, and ended with a different one.
            let origin =
                LAST_PANIC.take().filter(|(said, _)| *said == reason).map(|(_, origin)| origin);
            // The payload's own `Drop` can panic, and so can that of the resulting payload, which
            // is therefore leaked.
            if let Err(next) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
                std::mem::forget(next);
            }
            RunError { status: Status::Panic, reason, origin }
        });
        self.watchdog.watch(outer_watched);
        let interrupt = watch::end(outer);
        LAST_PANIC.set(outer_panic);
        self.watched.set(outer_watched);
        // The outer call's alarm may have been cleared along with this call's.
        if let Some(outer) = outer_watched.filter(|&outer| self.watchdog.is_overdue(outer)) {
            watch::raise_alarm(outer.line);
        }
        match interrupt {
            Some(Interrupt { is_too_deep, at }) => {
                let reason = match self.timeout.get() {
                    _ if is_too_deep => watch::TOO_DEEP.into(),
                    Some(limit) if !self.watchdog.was_interrupted_since(run.started) => {
                        format!(
                            "it ran for more than {} s; `:timeout` sets the limit",
                            limit.as_secs_f64()
                        )
                    }
                    _ => "it was stopped on request".into(),
                };
                Err(RunError { status: Status::Interrupted, reason, origin: Some(Origin::of(at)) })
            }
            None => ended,
        }
    }
}

/// Installs the console's panic hook in front of the game's. Call it late, so that the game has
/// already set its own.
pub fn install_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let game_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !claim(panic) {
                game_hook(panic);
            }
        }));
    });
}

/// Handles a panic if the console is responsible for reporting it. Returns false if the game's hook
/// must run as well.
fn claim(panic: &PanicHookInfo<'_>) -> bool {
    let is_second = watch::note_panic();
    let Some(origin) = panic.location().map(Origin::of) else { return false };
    let said = || watch::describe(panic.payload());
    if watch::is_watched() {
        if !is_second {
            LAST_PANIC.set(Some((said(), origin)));
        }
        return true;
    }
    let is_typed_thread = load::is_any_loaded() && system::was_started_by(LIBRARY_PREFIX);
    // If the game calls a closure that a line has stored, the panic unwinds into the game, so the
    // game's hook must see it too.
    if is_typed_thread || matches!(origin, Origin::Typed { .. }) {
        let thread = thread::current();
        let name = thread.name().map_or("a thread".into(), |name| format!("thread `{name}`"));
        let place = if panic.payload().is::<Interrupt>() {
            String::new()
        } else {
            format!(" at {}", origin.describe())
        };
        output::write_line(
            OutputKind::Error,
            format_args!("{name} panicked: {}\n {place}", said()),
        );
    }
    is_typed_thread
}
