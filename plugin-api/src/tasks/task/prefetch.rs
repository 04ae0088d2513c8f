//! Thousands of tasks do not fit the processor's cache, and a resume would mostly wait for memory.

#![cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "std has no safe prefetch"))]

use std::rc::Rc;

use crate::tasks::task::raw::{RawDue, RawTask};
use crate::tasks::task::state::StateCell;

const CACHE_LINE: usize = 64;
/// Of a large future only a part is used in a poll.
const MOST_BYTES: usize = 6 * CACHE_LINE;
/// So many resumes take about as long as one fetch.
const AHEAD: usize = 8;

/// Asks for what the tasks after the first will need: the start of each, and later the rest.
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
