//! Reads the calling thread's stack bounds and return addresses, which std does not expose.

#![expect(unsafe_code, reason = "these are calls into the C library")]

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr;

/// Returns the address range of the calling thread's stack.
#[cfg(not(target_os = "macos"))]
pub fn stack_bounds() -> Option<Range<usize>> {
    // The size is capped, because under `ulimit -s unlimited` memory would run out before the stack
    // does.
    const DEEPEST: usize = 256 << 20;
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut bottom, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only if the first call has initialised them.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut bottom, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    let top = bottom.addr() + size;
    Some(top - size.min(DEEPEST)..top)
}

/// Returns the address range of the calling thread's stack.
#[cfg(target_os = "macos")]
pub fn stack_bounds() -> Option<Range<usize>> {
    // SAFETY: these functions are asked about the calling thread, which is running.
    let (top, size) = unsafe {
        let thread = libc::pthread_self();
        (libc::pthread_get_stackaddr_np(thread).addr(), libc::pthread_get_stacksize_np(thread))
    };
    Some(top.checked_sub(size)?..top)
}

/// Returns the return addresses on the calling thread's stack, innermost first.
pub fn return_addresses() -> Vec<*const c_void> {
    let mut frames: Vec<*const c_void> = Vec::new();
    let mut count = 0;
    while count == frames.len() {
        frames.resize((count * 16).max(256), ptr::null());
        let room = c_int::try_from(frames.len()).unwrap_or(c_int::MAX);
        // SAFETY: it writes no more addresses than there is room for.
        count = unsafe { libc::backtrace(frames.as_mut_ptr().cast(), room) } as usize;
    }
    frames.truncate(count);
    frames
}
