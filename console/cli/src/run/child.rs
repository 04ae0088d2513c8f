//! Ties the processes that the command starts to its own life.

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Signal, set_parent_process_death_signal};

/// Has the system kill the child when the thread that starts it ends, however that happens.
#[expect(unsafe_code, reason = "it runs code between `fork` and `exec`")]
pub fn end_with_this_thread(command: &mut Command) -> &mut Command {
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) }
}
