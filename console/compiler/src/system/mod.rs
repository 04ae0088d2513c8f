//! Provides hashing, locking, and all that differs between operating systems. No other layer has a `cfg` for
//! an operating system.

pub mod key;

#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod tuning;
#[cfg(not(target_os = "linux"))]
#[path = "untuned.rs"]
mod tuning;

#[cfg_attr(unix, path = "unix/process_group.rs")]
#[cfg_attr(windows, path = "windows/process_group.rs")]
mod process_group;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use process_group::ProcessGroup;
pub use tuning::*;

/// The stack size for threads that parse, since the parser recurses. This only reserves address
/// space: memory is used only for the part that a deeply nested line touches.
pub const STACK_SIZE: usize = 256 << 20;

/// Locks the mutex, even if a thread has panicked while it held it.
pub fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}
