//! Says how the game's process has ended.

use std::process::ExitStatus;

use crate::run::system;

/// The exit code of a Rust program whose main thread has panicked.
const PANICKED: i32 = 101;

const ABORTED: &str = "has aborted";

/// The exit codes with which Windows ends a program that has a fault.
const WINDOWS_FAULTS: [(u32, &str); 6] = [
    (0xc000_0409, ABORTED),
    (0xc000_0005, "has crashed with an access violation"),
    (0xc000_00fd, "has overflowed its stack"),
    (0xc000_001d, "has crashed with an illegal instruction"),
    (0xc000_0094, "has crashed with an arithmetic fault"),
    (0xc000_0374, "has corrupted its heap"),
];

pub struct Ending {
    /// What follows "the game".
    pub description: String,
    pub is_crash: bool,
    pub was_brief: bool,
}

impl Ending {
    /// `panic` describes the last panic that nothing of the console's has caught.
    pub fn of(
        status: ExitStatus,
        is_for_windows: bool,
        panic: Option<String>,
        was_brief: bool,
    ) -> Self {
        // Wine can pass on only the lowest byte of a code.
        let mask = if cfg!(windows) { u32::MAX } else { 0xff };
        let is_code =
            |code: u32| is_for_windows && status.code() == Some((code & mask).cast_signed());
        let of_windows = WINDOWS_FAULTS.iter().find(|(code, _)| is_code(*code));
        let fault = of_windows.map(|(_, text)| text.to_string()).or(system::fatal_signal(status));
        let panic =
            panic.filter(|_| status.code() == Some(PANICKED) || fault.as_deref() == Some(ABORTED));
        let is_unsure = of_windows.is_some() && !cfg!(windows);
        let doubt =
            if is_unsure { format!(", or has chosen to end ({status})") } else { String::new() };
        let crash = panic.or(fault.map(|it| it + &doubt));
        let is_crash = crash.is_some();
        Self {
            description: crash.unwrap_or_else(|| format!("has ended ({status})")),
            is_crash,
            was_brief,
        }
    }
}
