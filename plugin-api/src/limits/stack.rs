//! Measures how much of a thread's stack is left. Stacks grow towards lower addresses.

use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;

/// The bytes that are kept free for unwinding, and for the calls between one check and the next.
const RESERVE: usize = 256 * 1024;

/// How deep a recursion may go on the console's own stack. This is the size of a usual main
/// thread's stack. The rest of the console's stack is meant for a few large frames; filled with
/// small ones, it would take seconds to unwind.
const DEEPEST_RECURSION: usize = 8 << 20;

/// Gives the addresses of the calling thread's stack. The engine sets it.
pub static FIND_BOUNDS: OnceLock<fn() -> Option<Range<usize>>> = OnceLock::new();

thread_local! {
    /// The lowest address that was found safe. A check that is no deeper need not look again.
    pub(super) static DEEPEST: Cell<usize> = const { Cell::new(usize::MAX) };
    static BOUNDS: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
    /// The addresses of the console's own stack, while this thread runs on it.
    static OWN_BOUNDS: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
    /// The two largest increases in depth from one check to the next.
    static STEPS: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

/// Call with the addresses of the console's own stack before this thread moves to it, and with
/// `None` when it is back.
pub fn set_own_bounds(bounds: Option<Range<usize>>) {
    OWN_BOUNDS.set(bounds.map(|bounds| (bounds.start, bounds.end)));
    forget_depth();
}

pub(super) fn forget_depth() {
    DEEPEST.set(OWN_BOUNDS.get().map_or(usize::MAX, |(_, top)| top - 1));
    STEPS.set((0, 0));
}

/// Returns whether code at the stack address `here` may go deeper.
pub fn has_room(here: usize, is_unwinding: bool) -> bool {
    let own = OWN_BOUNDS.get();
    let (bottom, top) = own.or(BOUNDS.get()).unwrap_or_else(|| {
        let bounds = FIND_BOUNDS.get().and_then(|find| find()).unwrap_or_default();
        BOUNDS.set(Some((bounds.start, bounds.end)));
        (bounds.start, bounds.end)
    });
    let deepest = DEEPEST.get();
    // Code outside the bounds is running on some other stack, such as a coroutine's.
    if here >= deepest || !(bottom..top).contains(&here) {
        return true;
    }
    // A single large frame does not indicate recursion. After a second one of that size, room is
    // kept for a third.
    let (step, (longest, second)) = (if deepest < top { deepest - here } else { 0 }, STEPS.get());
    let (longest, second) = (longest.max(step), second.max(step.min(longest)));
    let reserve = RESERVE.min((top - bottom) / 4);
    // The `Drop`s of the frames that were just found too deep should still run.
    let needed = if is_unwinding { reserve / 2 } else { reserve + second };
    let deepest_allowed =
        DEEPEST_RECURSION + longest + second + usize::from(is_unwinding) * reserve;
    let has_room = here - bottom > needed && (own.is_none() || top - here < deepest_allowed);
    if has_room && !is_unwinding {
        DEEPEST.set(here);
        STEPS.set((longest, second));
    }
    has_room
}
