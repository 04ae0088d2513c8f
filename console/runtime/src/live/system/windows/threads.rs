//! Reads the calling thread's stack bounds and return addresses, which std does not expose.

#![expect(unsafe_code, reason = "these are calls into the system")]

use std::ops::Range;

use windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits;

pub use super::frames::return_addresses;

/// Returns the address range of the calling thread's stack.
pub fn stack_bounds() -> Option<Range<usize>> {
    let (mut bottom, mut top) = (0, 0);
    // SAFETY: it only writes to the two variables.
    unsafe { GetCurrentThreadStackLimits(&mut bottom, &mut top) };
    Some(bottom..top)
}
