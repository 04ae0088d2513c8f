//! Interrupts loaded code that runs too long or recurses too deeply. The engine inserts a call to
//! [`check`] into each loop, closure and function of that code.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::base::bounded::format_bounded;
use crate::base::output::{self, OutputKind};
use crate::limits::stack;

/// The total time that the user's `Drop` implementations may take after a line is interrupted.
const GRACE: Duration = Duration::from_millis(500);

/// The id of the line that has exceeded its time limit, or 0.
static OVERDUE: AtomicU64 = AtomicU64::new(0);
static FIRST_INTERRUPT: Mutex<Option<Interrupt>> = Mutex::new(None);

thread_local! {
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
    /// Whether [`shield`] would catch an unwinding that began now.
    static IS_SHIELDED: Cell<bool> = const { Cell::new(false) };
    static GRACE_ENDS: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Why and where a line was stopped. This is also the payload that the line unwinds with.
#[derive(Clone, Copy, Debug)]
pub struct Interrupt {
    /// True if the line was about to overflow the stack, and false if its time was up.
    pub is_too_deep: bool,
    /// The check that stopped it.
    pub at: &'static Location<'static>,
}

/// The state that [`begin`] replaces and [`end`] restores. Watches nest, because a line can call a
/// hook whose handler is watched too.
pub struct Outer {
    is_watched: bool,
    grace_ends: Option<Instant>,
    interrupt: Option<Interrupt>,
}

/// Starts watching this thread. Until [`end`], the alarm stops any loaded code that runs on it.
pub fn begin() -> Outer {
    OVERDUE.store(0, Ordering::Relaxed);
    let is_watched = IS_WATCHED.replace(true);
    if !is_watched {
        stack::forget_depth();
    }
    Outer { is_watched, grace_ends: GRACE_ENDS.take(), interrupt: replace_interrupt(None) }
}

/// Stops the watched thread at its next check, and other threads if they run this line's code.
pub fn raise_alarm(line: u64) {
    OVERDUE.store(line, Ordering::Relaxed);
}

/// Clears the alarm and returns the first interrupt, if there was one, even if the line caught it.
pub fn end(outer: Outer) -> Option<Interrupt> {
    OVERDUE.store(0, Ordering::Relaxed);
    IS_WATCHED.set(outer.is_watched);
    GRACE_ENDS.set(outer.grace_ends);
    replace_interrupt(outer.interrupt)
}

/// Whether the alarm has been raised.
#[inline]
pub(crate) fn is_overdue() -> bool {
    OVERDUE.load(Ordering::Relaxed) != 0
}

/// Whether this thread is between [`begin`] and [`end`].
pub fn is_watched() -> bool {
    IS_WATCHED.get()
}

fn replace_interrupt(with: Option<Interrupt>) -> Option<Interrupt> {
    std::mem::replace(&mut FIRST_INTERRUPT.lock().unwrap_or_else(PoisonError::into_inner), with)
}

/// Unwinds if the caller must stop. `line` is the id of the line that the caller was typed in.
#[inline(never)]
#[track_caller]
pub fn check(line: u64) {
    let here = (&raw const line).addr();
    if here < stack::DEEPEST.get() || OVERDUE.load(Ordering::Relaxed) != 0 {
        check_closely(line, here, Location::caller());
    }
}

/// A cheaper [`check`] for each iteration of a script's `for` loop. It skips the stack, which was
/// checked at the start of the loop.
#[inline(never)]
#[track_caller]
pub fn check_round() {
    if OVERDUE.load(Ordering::Relaxed) != 0 {
        check(0);
    }
}

/// Returns whether a user's `fmt` should return an error. That is so when [`check`] would stop it,
/// but cannot because the thread is already unwinding.
#[inline(never)]
pub fn must_give_up() -> bool {
    let marker = 0u8;
    let is_late = OVERDUE.load(Ordering::Relaxed) != 0 && IS_WATCHED.get();
    thread::panicking()
        && (!stack::has_room((&raw const marker).addr(), true) || is_late && !is_within_grace())
}

/// Starts a script's `for` loop, and sets `is_long` if its body needs a check. Short loops go
/// without, because a check prevents vectorisation.
#[inline]
pub fn measure<I: IntoIterator>(items: I, is_long: &mut bool) -> I::IntoIter {
    const LONGEST_UNCHECKED: usize = 1 << 17;
    let items = items.into_iter();
    *is_long = !matches!(items.size_hint().1, Some(..=LONGEST_UNCHECKED));
    items
}

#[cold]
fn check_closely(line: u64, here: usize, at: &'static Location<'static>) {
    // A second unwinding that nothing catches would abort the game.
    let is_unwinding = thread::panicking();
    if is_unwinding && !IS_SHIELDED.get() {
        return;
    }
    let overdue = OVERDUE.load(Ordering::Relaxed);
    let is_too_deep = !stack::has_room(here, is_unwinding);
    let is_late = overdue != 0 && (IS_WATCHED.get() || overdue == line);
    if !is_too_deep && (!is_late || is_unwinding && is_within_grace()) {
        return;
    }
    IS_SHIELDED.set(false);
    let interrupt = Interrupt { is_too_deep, at };
    if IS_WATCHED.get() || is_late {
        FIRST_INTERRUPT.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(interrupt);
        panic::resume_unwind(Box::new(interrupt));
    }
    // No running line will report this interrupt, so the panic hook must.
    panic::panic_any(interrupt);
}

fn is_within_grace() -> bool {
    let now = Instant::now();
    let ends = GRACE_ENDS.get().unwrap_or(now + GRACE);
    GRACE_ENDS.set(Some(ends));
    now < ends
}

/// Runs the body of a user's `Drop`. If the thread is already unwinding, the body can still be
/// interrupted, and can panic, without aborting the game.
pub fn shield(body: impl FnOnce()) {
    let mut body = Some(body);
    run_shielded(&mut || {
        if let Some(body) = body.take() {
            body();
        }
    });
}

#[inline(never)]
fn run_shielded(body: &mut dyn FnMut()) {
    if !thread::panicking() {
        return body();
    }
    let was_shielded = IS_SHIELDED.replace(true);
    let ended = panic::catch_unwind(AssertUnwindSafe(body));
    IS_SHIELDED.set(was_shielded);
    if let Err(payload) = ended {
        if !payload.is::<Interrupt>() {
            output::write_line(
                OutputKind::Error,
                format_args!("a `Drop` panicked too: {}", describe(&*payload)),
            );
        }
        // Dropping it could panic once more.
        std::mem::forget(payload);
    }
}

/// Tells [`check`] that this thread has begun to unwind, which only the panic hook can know.
/// Returns true if it was unwinding already, in which case [`shield`] reports this panic.
pub fn note_panic() -> bool {
    IS_SHIELDED.replace(false)
}

/// Returns the message of a panic's payload.
pub fn describe(payload: &(dyn std::any::Any + Send)) -> String {
    const LONGEST: usize = 16 * 1024;
    let text = payload.downcast_ref::<&str>().copied();
    let text = text.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    let text = text.or_else(|| payload.is::<Interrupt>().then_some(TOO_DEEP));
    format_bounded(format_args!("{}", text.unwrap_or("a value that is not text")), LONGEST)
}

/// The reason for [`Interrupt::is_too_deep`].
pub const TOO_DEEP: &str =
    "it was about to overflow the stack; look for a recursion that does not end";
