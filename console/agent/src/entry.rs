//! The functions that the mirror's code calls.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use sideline_common::messages::project::PointId;

use crate::console::{Console, Waker};
use crate::local::Local;
use crate::supervisor::Supervisor;

/// How long an event loop that cannot be woken may sleep.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

static ENGINE_WAKER: OnceLock<Waker> = OnceLock::new();

thread_local! {
    // It is never dropped, because loaded code must not run while the game's thread ends.
    static CONSOLE: RefCell<Option<ManuallyDrop<Console>>> = const { RefCell::new(None) };
    static ALARM: Cell<Instant> = Cell::new(Instant::now());
}

/// Runs the game's `main`.
pub fn run<T>(main: impl FnOnce() -> T) -> T {
    if let Err(error) = Supervisor::connect() {
        eprintln!("sideline: the game runs without the console, which cannot be reached: {error}");
    }
    main()
}

/// A frame point. It returns when the game may go on.
pub fn pass(point: PointId, locals: &[Local<'_>]) {
    with_console(|console| {
        while console.turn(point, locals) {
            console.wait();
        }
    });
}

/// Gives the console a way to ask for a frame. Only the first call has any effect.
pub fn set_waker<F: Fn() + Send + Sync + 'static>(make: impl FnOnce() -> F) {
    ENGINE_WAKER.get_or_init(|| Arc::new(make()));
}

/// The console belongs to the first thread that reaches a frame point. It does nothing on any other,
/// or at a point that a line has led to.
fn with_console<T>(work: impl FnOnce(&mut Console) -> T) -> Option<T> {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    let supervisor = Supervisor::get()?;
    CONSOLE.with(|console| {
        let mut console = console.try_borrow_mut().ok()?;
        if console.is_none() && !HAS_STARTED.swap(true, Ordering::Relaxed) {
            let started = Console::start(supervisor, ENGINE_WAKER.get().cloned());
            *console = Some(ManuallyDrop::new(started));
        }
        console.as_deref_mut().map(work)
    })
}

/// Returns the time until which an event loop may sleep.
pub fn next_alarm() -> Instant {
    ALARM.set(Instant::now() + LONGEST_SLEEP);
    ALARM.get()
}

pub fn last_alarm() -> Instant {
    ALARM.get()
}

pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
