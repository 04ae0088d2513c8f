//! Keeps the console from taking what the game needs.

use std::fs;

/// Lets the game, and anything else, go before this process.
#[expect(unsafe_code, reason = "std cannot set a priority")]
pub fn lower_priority(process: u32) {
    // Not the lowest, since Enter may come to wait for it and only root can raise it again.
    const NICENESS: libc::c_int = 10;
    let lower = |thread: u32| {
        // SAFETY: it takes no pointer. If it fails, the process merely keeps its priority.
        unsafe { libc::setpriority(libc::PRIO_PROCESS, thread, NICENESS) };
    };
    // The main thread first, so that those which it starts from now on inherit it.
    lower(process);
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    threads.filter_map(|thread| thread.file_name().to_str()?.parse().ok()).for_each(lower);
}

/// If memory runs out, the system is to end this process and not the game.
pub fn make_expendable(process: u32) {
    let _ = fs::write(format!("/proc/{process}/oom_score_adj"), "1000");
}

/// How many memory mappings the game has, and how many the system allows it.
pub fn mappings() -> Option<(usize, usize)> {
    let limit = fs::read_to_string("/proc/sys/vm/max_map_count").ok()?.trim().parse().ok()?;
    Some((String::from_utf8_lossy(&fs::read("/proc/self/maps").ok()?).matches('\n').count(), limit))
}
