//! Buffers what lines print and what the game logs, from any thread, until the console collects it.

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use serde::{Deserialize, Serialize};

use crate::base::bounded::format_bounded;

/// The most output that is kept between two collections. The earliest output is kept, because it
/// shows how a flood began.
const MOST_BYTES: usize = 256 * 1024;

/// Where a piece of output came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutputKind {
    /// `print!` and `println!`, and the text of a command.
    Print,
    /// `eprint!`, `eprintln!` and `dbg!`.
    ErrorPrint,
    /// A log record of level error, or the report of a panic.
    Error,
    /// A log record of level warn.
    Warn,
    /// A log record of level info.
    Info,
    /// A log record of level debug or trace.
    Debug,
}

/// Text that was printed or logged. It need not consist of whole lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Output {
    /// Where it came from.
    pub kind: OutputKind,
    /// The text, with its own newlines.
    pub text: String,
}

struct Pending {
    pieces: Vec<Output>,
    bytes: usize,
    dropped_prints: usize,
}

impl Pending {
    const EMPTY: Self = Self { pieces: Vec::new(), bytes: 0, dropped_prints: 0 };

    fn push(&mut self, kind: OutputKind, text: String) {
        if self.bytes >= MOST_BYTES {
            self.dropped_prints += 1;
            return;
        }
        self.bytes += text.len();
        match self.pieces.last_mut() {
            Some(last) if last.kind == kind => last.text.push_str(&text),
            _ => self.pieces.push(Output { kind, text }),
        }
    }

    fn into_pieces(mut self) -> Vec<Output> {
        if self.dropped_prints > 0 {
            let text = format!("… (output cut: {} more prints)\n", self.dropped_prints);
            self.pieces.push(Output { kind: OutputKind::Warn, text });
        }
        self.pieces
    }
}

static PENDING: Mutex<Pending> = Mutex::new(Pending::EMPTY);

static TAPS: Mutex<Vec<Weak<Mutex<Pending>>>> = Mutex::new(Vec::new());

/// Receives a copy of all output, for a client that must not take it away from other clients.
pub struct Tap(Arc<Mutex<Pending>>);

impl Tap {
    /// Starts copying.
    pub fn open() -> Self {
        let (tap, mut taps) = (Arc::new(Mutex::new(Pending::EMPTY)), lock(&TAPS));
        taps.retain(|tap| tap.strong_count() > 0);
        taps.push(Arc::downgrade(&tap));
        Self(tap)
    }

    /// Takes the output that was copied since the last call.
    pub fn take(&self) -> Vec<Output> {
        std::mem::replace(&mut *lock(&self.0), Pending::EMPTY).into_pieces()
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a line of output without adding it to this process's buffer.
pub fn row(kind: OutputKind, text: &str) -> Output {
    Output { kind, text: format!("{text}\n") }
}

/// Whether there is pending output. It lets an idle frame skip the lock.
static HAS_ANY: AtomicBool = AtomicBool::new(false);

/// Adds text to the console's output.
#[inline(never)]
pub fn write(kind: OutputKind, text: fmt::Arguments<'_>) {
    push(kind, format_bounded(text, MOST_BYTES));
}

/// Adds text and a newline to the console's output.
#[inline(never)]
pub fn write_line(kind: OutputKind, text: fmt::Arguments<'_>) {
    push(kind, format_bounded(text, MOST_BYTES) + "\n");
}

/// Prints one value of a `dbg!`.
#[inline(never)]
pub fn write_labelled(label: &str, value: &dyn fmt::Debug) {
    write_line(OutputKind::ErrorPrint, format_args!("{label} = {value:#?}"));
}

thread_local!(static IS_MUTED: Cell<bool> = const { Cell::new(false) });

/// Discards what this thread writes while `body` runs. `body` must not unwind.
pub(crate) fn muted<T>(body: impl FnOnce() -> T) -> T {
    let was_muted = IS_MUTED.replace(true);
    let result = body();
    IS_MUTED.set(was_muted);
    result
}

// This takes formatted text, because a `fmt` that prints or panics must not run under the lock.
fn push(kind: OutputKind, text: String) {
    if !text.is_empty() && !IS_MUTED.get() {
        let mut pending = lock(&PENDING);
        for tap in lock(&TAPS).iter().filter_map(Weak::upgrade) {
            lock(&tap).push(kind, text.clone());
        }
        pending.push(kind, text);
        HAS_ANY.store(true, Ordering::Release);
    }
}

/// Takes all output since the last call.
pub fn take() -> Vec<Output> {
    if !HAS_ANY.load(Ordering::Acquire) {
        return Vec::new();
    }
    let mut pending = lock(&PENDING);
    HAS_ANY.store(false, Ordering::Release);
    std::mem::replace(&mut *pending, Pending::EMPTY).into_pieces()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_cut_and_counted() {
        let mut pending = Pending::EMPTY;
        for _ in 0..MOST_BYTES / 4 + 7 {
            pending.push(OutputKind::Print, "spam".into());
        }
        let pieces = pending.into_pieces();
        assert_eq!(pieces[0].text.len(), MOST_BYTES);
        assert_eq!(pieces[1].text, "… (output cut: 7 more prints)\n");
    }
}
