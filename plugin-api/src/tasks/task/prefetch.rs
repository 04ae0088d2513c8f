//! Prefetches the tasks that are about to be resumed. Thousands of tasks do not fit in the
//! processor's cache, so a resume would otherwise spend most of its time waiting for memory.

#![cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "std has no safe prefetch"))]

use std::rc::Rc;

use crate::tasks::task::raw::{RawDue, RawTask};
use crate::tasks::task::state::StateCell;

const CACHE_LINE: usize = 64;
/// The most that is prefetched of a future. A poll uses only part of a large one.
const MOST_BYTES: usize = 6 * CACHE_LINE;
/// The number of resumes that take about as long as one fetch from memory.
const AHEAD: usize = 8;

/// Prefetches for the upcoming tasks in two stages: first the start of a task, and later its future
/// and the rest of its state. Every address lies inside a value that is alive.
#[inline]
pub fn upcoming<S>(due: &[RawDue<S>]) {
    if let Some(RawDue { task, .. }) = due.get(2 * AHEAD) {
        span(
            Rc::as_ptr(task).cast(),
            std::mem::offset_of!(RawTask<S>, state) + StateCell::FRAME_WAIT_BYTES,
        );
    }
    if let Some(RawDue { task, .. }) = due.get(AHEAD) {
        if let Ok(Some(future)) = task.future.try_borrow().as_deref() {
            span(std::ptr::from_ref(&**future).cast(), size_of_val(&**future).min(MOST_BYTES));
        }
        if !task.state.has_unwritten_waits() {
            span(std::ptr::from_ref(&task.state).cast(), size_of::<StateCell>());
        }
    }
}

#[inline]
fn span(start: *const i8, bytes: usize) {
    (0..bytes).step_by(CACHE_LINE).for_each(|offset| line(start.wrapping_add(offset)));
    line(start.wrapping_add(bytes).wrapping_sub(1));
}

#[cfg(target_arch = "x86_64")]
#[inline]
fn line(at: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is only a hint.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(at) }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline]
fn line(_: *const i8) {}
