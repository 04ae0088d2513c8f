//! What std does not tell of the calling thread.

#![expect(unsafe_code, reason = "these are calls into the system")]

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

use windows_sys::Win32::System::Diagnostics::Debug::RtlCaptureStackBackTrace;
use windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits;

/// The addresses of its stack.
pub fn stack_bounds() -> Option<Range<usize>> {
    let (mut bottom, mut top) = (0, 0);
    // SAFETY: it writes the two numbers.
    unsafe { GetCurrentThreadStackLimits(&mut bottom, &mut top) };
    Some(bottom..top)
}

/// Of the calls that it is in, the innermost first.
pub fn return_addresses() -> Vec<*const c_void> {
    let mut frames: Vec<*const c_void> = vec![ptr::null(); u16::MAX.into()];
    // SAFETY: it writes no more addresses than there is room for, and the hash is optional.
    let count = unsafe {
        RtlCaptureStackBackTrace(0, u16::MAX.into(), frames.as_mut_ptr().cast(), ptr::null_mut())
    };
    frames.truncate(count.into());
    frames
}
