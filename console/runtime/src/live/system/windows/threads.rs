//! Reads the calling thread's stack bounds and return addresses, which std does not expose.

#![expect(unsafe_code, reason = "these are calls into the system")]

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

use windows_sys::Win32::System::Diagnostics::Debug::RtlCaptureStackBackTrace;
use windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits;

/// Returns the address range of the calling thread's stack.
pub fn stack_bounds() -> Option<Range<usize>> {
    let (mut bottom, mut top) = (0, 0);
    // SAFETY: it only writes to the two variables.
    unsafe { GetCurrentThreadStackLimits(&mut bottom, &mut top) };
    Some(bottom..top)
}

/// Returns the return addresses on the calling thread's stack, innermost first.
pub fn return_addresses() -> Vec<*const c_void> {
    let mut frames: Vec<*const c_void> = vec![ptr::null(); u16::MAX.into()];
    // SAFETY: it writes no more addresses than there is room for, and the hash is optional.
    let count = unsafe {
        RtlCaptureStackBackTrace(0, u16::MAX.into(), frames.as_mut_ptr().cast(), ptr::null_mut())
    };
    frames.truncate(count.into());
    frames
}
