//! Everything that differs between operating systems. No other layer has a `cfg` for them.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
#[cfg_attr(all(windows, target_arch = "aarch64"), path = "same_stack.rs")]
mod own_stack;

use std::fs;

pub use os::library::{LOAD_ADVICE, file_at, open_library};
pub use os::stdio::take_standard_streams;
pub use os::threads::{return_addresses, stack_bounds};
pub use own_stack::OwnStack;

/// Returns the core that the calling thread is running on. Only implemented for Linux.
#[cfg_attr(target_os = "linux", expect(unsafe_code, reason = "std cannot tell it"))]
pub fn current_core() -> Option<usize> {
    #[cfg(target_os = "linux")]
    // SAFETY: the function takes no arguments.
    return usize::try_from(unsafe { libc::sched_getcpu() }).ok();
    #[cfg(not(target_os = "linux"))]
    None
}

/// Returns how many memory mappings the game has, and how many the system allows. Only Linux
/// reports that.
pub fn mappings() -> Option<(usize, usize)> {
    let limit = fs::read_to_string("/proc/sys/vm/max_map_count").ok()?.trim().parse().ok()?;
    Some((String::from_utf8_lossy(&fs::read("/proc/self/maps").ok()?).matches('\n').count(), limit))
}

/// Returns whether this thread's entry code lies in a library whose name contains the given text.
pub fn was_started_by(library_name_part: &str) -> bool {
    // The outermost frames are two of the system's, one of std's, and then the spawned closure's.
    const OUTERMOST: usize = 5;
    let mut files = return_addresses().into_iter().rev().take(OUTERMOST).filter_map(file_at);
    files.any(|file| file.to_string_lossy().contains(library_name_part))
}
