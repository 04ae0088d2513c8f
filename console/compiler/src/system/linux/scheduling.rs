//! Keeps building out of the way of the game's frames.

#![expect(unsafe_code, reason = "std can choose neither a priority nor a core")]

use std::cell::Cell;
use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;
use std::{fs, mem};

/// Has the process wait for its turn on a busy core, instead of interrupting what runs there. It keeps
/// its share of the time: an entered line may come to wait for it, and only root can raise a priority.
pub fn stop_preempting(process: u32) {
    for thread in threads_of(process) {
        // SAFETY: all zeroes are the parameters of this policy. If it fails, the policy merely stays.
        unsafe {
            libc::sched_setscheduler(thread.cast_signed(), libc::SCHED_BATCH, &mem::zeroed())
        };
    }
}

/// Lets everything else run before the calling thread.
pub fn lower_own_priority() {
    const NICENESS: libc::c_int = 19;
    // SAFETY: it takes no pointer. On Linux it affects only this thread.
    unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, NICENESS) };
}

/// Whether all of the process's threads are waiting for something other than a core or the disk.
pub fn is_at_rest(process: u32) -> bool {
    threads_of(process).all(|thread| {
        let facts = fs::read_to_string(format!("/proc/{process}/task/{thread}/stat"));
        // The state follows the name, which may have brackets of its own.
        let state = facts.as_deref().ok().and_then(|facts| facts.rsplit_once(") "));
        state.is_none_or(|(_, state)| !state.starts_with(['R', 'D']))
    })
}

/// Pauses or resumes a child process, which must not have been reaped.
pub fn set_paused(process: u32, is_paused: bool) {
    let signal = if is_paused { libc::SIGSTOP } else { libc::SIGCONT };
    // SAFETY: it takes no pointer.
    unsafe { libc::kill(process.cast_signed(), signal) };
}

/// Keeps a thread off the core that the game's thread is on. A low priority is not enough: the
/// system would still take that core away in the middle of a frame, for a whole tick.
pub struct Cores {
    allowed: libc::cpu_set_t,
    avoided: Cell<Option<usize>>,
}

impl Cores {
    pub fn new() -> Self {
        Self { allowed: own_cores(), avoided: Cell::new(None) }
    }

    pub fn avoid(&self, core: usize, thread: &JoinHandle<()>) {
        if core < libc::CPU_SETSIZE as usize && self.avoided.replace(Some(core)) != Some(core) {
            let mut others = self.allowed;
            // SAFETY: the core is within the set, whose size is given, and the thread has not been
            // joined. An empty set is refused, which leaves a single core to be shared.
            unsafe {
                libc::CPU_CLR(core, &mut others);
                libc::pthread_setaffinity_np(thread.as_pthread_t(), size_of_val(&others), &others);
            }
        }
    }
}

/// Moves a process to the cores of the calling thread.
pub fn bring_along(process: u32) {
    let cores = own_cores();
    for thread in threads_of(process) {
        // SAFETY: the set's size is given.
        unsafe { libc::sched_setaffinity(thread.cast_signed(), size_of_val(&cores), &cores) };
    }
}

fn own_cores() -> libc::cpu_set_t {
    // SAFETY: all zeroes is the empty set, and its size is given.
    unsafe {
        let mut cores = mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&cores), &mut cores);
        cores
    }
}

/// Returns the process's threads. The main thread comes first, so that any thread which it starts
/// meanwhile inherits the new setting.
fn threads_of(process: u32) -> impl Iterator<Item = u32> {
    let all = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    std::iter::once(process)
        .chain(all.filter_map(|thread| thread.file_name().to_str()?.parse().ok()))
}
