//! Turns a panic, an endless loop or an endless recursion in edited code into a frozen game.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, Once, PoisonError};
use std::thread;
use std::time::Duration;

use sideline_api::runtime::{stack, watch};
use sideline_hooks::IS_CHECK_DUE;

/// How often the loops of edited functions look at the time.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// How long those loops may keep a thread busy between two frame points. Waiting does not count,
/// since a game may wait for its player in a loop.
const LONGEST_LOOP: Duration = Duration::from_secs(2);

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    /// What the panic that is being caught has said.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
    /// The frame in which this thread has first looked at the time, and its busy time then.
    static LOOPING_SINCE: Cell<Option<(u64, Duration)>> = const { Cell::new(None) };
}

#[derive(Default)]
pub struct Faults {
    is_edited: AtomicBool,
    frame: AtomicU64,
    is_interrupted: AtomicBool,
    /// The first fault since the last frame point.
    unreported: Mutex<Option<String>>,
}

/// Keeps the description of a panic if the panic is going to be caught, and otherwise returns it.
pub fn unless_caught(description: String) -> Option<String> {
    if !IS_CATCHING.get() {
        return Some(description);
    }
    CAUGHT.set(Some(description));
    None
}

/// Calls `work`, and returns what has happened if it has panicked or been interrupted.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let was_catching = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    // A panic that another thread has passed on does not go through the hook.
    result.map_err(|it| {
        CAUGHT.take().unwrap_or_else(|| format!("panicked: {}", watch::describe(&*it)))
    })
}

impl Faults {
    /// Starts catching. Until the first edit, a panic ends the game as it does under `cargo run`.
    pub fn note_edit(&self) {
        static CLOCK: Once = Once::new();
        self.is_edited.store(true, Ordering::Relaxed);
        let tick = || loop {
            thread::sleep(CHECK_INTERVAL);
            IS_CHECK_DUE.store(true, Ordering::Relaxed);
        };
        CLOCK.call_once(|| drop(thread::Builder::new().name("sideline-clock".into()).spawn(tick)));
    }

    /// Starts another frame, and returns the fault of the last one.
    pub fn next_frame(&self) -> Option<String> {
        self.frame.fetch_add(1, Ordering::Relaxed);
        self.is_interrupted.store(false, Ordering::Relaxed);
        self.unreported.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    pub fn has_fault(&self) -> bool {
        self.unreported.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    pub fn interrupt(&self) {
        self.is_interrupted.store(true, Ordering::Relaxed);
    }

    pub fn is_unguarded(&self) -> bool {
        self.is_edited.load(Ordering::Relaxed) && !watch::is_watched() && !IS_CATCHING.get()
    }

    pub fn run_frame(&self, work: &mut dyn FnMut()) {
        // A line reports the panics of what it calls.
        if !self.is_edited.load(Ordering::Relaxed) || watch::is_watched() {
            return work();
        }
        if let Err(fault) = catch(work) {
            self.unreported.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(fault);
        }
    }

    pub fn check_time(&self, place: &Location<'_>) {
        if !may_interrupt() {
            return;
        }
        let (frame, now) = (self.frame.load(Ordering::Relaxed), busy_time());
        let Some((_, since)) = LOOPING_SINCE.get().filter(|(earlier, _)| *earlier == frame) else {
            return LOOPING_SINCE.set(Some((frame, now)));
        };
        if now - since > LONGEST_LOOP || self.is_interrupted.load(Ordering::Relaxed) {
            interrupt(format!("was interrupted in the loop at {}:{}", place.file(), place.line()));
        }
    }
}

pub fn check_depth(place: &Location<'_>) {
    if may_interrupt() && !stack::has_room((&raw const place).addr(), false) {
        let (file, row) = (place.file(), place.line());
        interrupt(format!("was about to overflow the stack in the function at {file}:{row}"));
    }
}

/// Returns whether an unwinding that began now would be caught.
fn may_interrupt() -> bool {
    (IS_CATCHING.get() || watch::is_watched()) && !thread::panicking()
}

fn interrupt(report: String) -> ! {
    unless_caught(report.clone());
    panic::resume_unwind(Box::new(format!("it {report}")))
}

/// Returns how long this thread has had a processor.
#[cfg(unix)]
#[expect(unsafe_code, reason = "std has no such clock")]
fn busy_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is valid for the call.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "std has no such clock")]
fn busy_time() -> Duration {
    use windows_sys::Win32::Foundation::FILETIME;
    use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadTimes};

    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the pointers are valid for the call.
    unsafe { GetThreadTimes(GetCurrentThread(), &mut start, &mut end, &mut kernel, &mut user) };
    let ticks =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos((ticks(kernel) + ticks(user)) * 100)
}
