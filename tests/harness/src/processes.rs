//! What Linux tells of a process.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

/// The processes that it started and that still run.
pub fn children(parent: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    let ids: String = lists.collect();
    ids.split_whitespace().filter_map(|id| id.parse().ok()).filter(|&id| is_running(id)).collect()
}

/// Its children that run this program.
pub fn children_named(parent: u32, program: &str) -> Vec<u32> {
    children(parent)
        .into_iter()
        .filter(|&id| status(id, "Name").is_some_and(|name| name == program))
        .collect()
}

/// False once it has ended, even if nobody has reaped it.
pub fn is_running(id: u32) -> bool {
    state(id).is_some_and(|state| !['Z', 'X'].contains(&state))
}

/// That of its main thread: `S` if it sleeps, `T` if it is paused.
pub fn state(id: u32) -> Option<char> {
    status(id, "State")?.chars().next()
}

/// The memory that it has in use, in kB.
pub fn resident_kb(id: u32) -> u64 {
    size_kb(id, "VmRSS")
}

/// The most memory that it has had in use, in kB.
pub fn peak_kb(id: u32) -> u64 {
    size_kb(id, "VmHWM")
}

fn size_kb(id: u32, field: &str) -> u64 {
    let size = status(id, field).and_then(|size| size.trim_end_matches(" kB").parse().ok());
    size.expect("it is running")
}

/// How many memory mappings it has.
pub fn mappings(id: u32) -> usize {
    fs::read_to_string(format!("/proc/{id}/maps")).expect("it is running").lines().count()
}

/// How many files, pipes and sockets it has open.
pub fn open_files(id: u32) -> usize {
    fs::read_dir(format!("/proc/{id}/fd")).expect("it is running").count()
}

/// Returns its niceness, and whether it is scheduled as a batch job.
pub fn scheduling(id: u32) -> Option<(i32, bool)> {
    const BATCH: &str = "3";
    let text = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let fields = Vec::from_iter(text.rsplit_once(") ")?.1.split(' '));
    Some((fields.get(16)?.parse().ok()?, *fields.get(38)? == BATCH))
}

/// Returns how long it has computed, in hundredths of a second.
pub fn cpu_ticks(id: u32) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    text.rsplit_once(") ")?.1.split(' ').nth(11)?.parse().ok()
}

/// Returns the ids of its threads.
pub fn threads(id: u32) -> Vec<u32> {
    let all = fs::read_dir(format!("/proc/{id}/task")).expect("it is running").flatten();
    all.filter_map(|thread| thread.file_name().to_str()?.parse().ok()).collect()
}

/// Returns how long a thread has computed, or zero if it has ended.
pub fn cpu_time(thread: u32) -> Duration {
    let record = fs::read_to_string(format!("/proc/{thread}/schedstat")).unwrap_or_default();
    Duration::from_nanos(record.split(' ').next().and_then(|it| it.parse().ok()).unwrap_or(0))
}

/// Sends it a signal, such as `KILL`.
pub fn signal(id: u32, name: &str) {
    let script = ["-c", r#"kill -s "$0" "$1""#, name, &id.to_string()];
    Command::new("sh").args(script).status().expect("there is a shell");
}

/// Polls until `probe` gives something. Panics after a minute.
#[track_caller]
pub fn wait_for<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "it did not happen within a minute");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn status(id: u32, field: &str) -> Option<String> {
    let text = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    text.lines().find_map(|row| Some(row.strip_prefix(field)?.strip_prefix(':')?.trim().to_owned()))
}
