//! What std does not tell of the calling thread.

#![expect(unsafe_code, reason = "these are calls into the C library")]

use std::ffi::{CStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

/// The addresses of its stack.
pub fn stack_bounds() -> Option<Range<usize>> {
    // Under `ulimit -s unlimited`, memory would run out before the stack does.
    const DEEPEST: usize = 256 << 20;
    let mut attributes = MaybeUninit::uninit();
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

/// Whether the code that it was started with lies in a library whose file name has this part.
pub fn was_started_by(library_name_part: &str) -> bool {
    // Two frames of the C library, one of std, and then the spawned closure's own.
    const OUTERMOST: usize = 5;
    let mut frames: Vec<*mut c_void> = Vec::new();
    let mut count = 0;
    while count == frames.len() {
        frames.resize((count * 16).max(256), ptr::null_mut());
        let room = c_int::try_from(frames.len()).unwrap_or(c_int::MAX);
        // SAFETY: it writes no more addresses than there is room for.
        count = unsafe { libc::backtrace(frames.as_mut_ptr(), room) } as usize;
    }
    frames[count.saturating_sub(OUTERMOST)..count].iter().any(|&address| {
        let mut facts = MaybeUninit::<libc::Dl_info>::zeroed();
        // SAFETY: it takes any address. If it succeeds, the name is a string that lasts while the
        // library is loaded, and this thread is running that library.
        unsafe {
            libc::dladdr(address, facts.as_mut_ptr()) != 0
                && CStr::from_ptr(facts.assume_init().dli_fname)
                    .to_string_lossy()
                    .contains(library_name_part)
        }
    })
}
