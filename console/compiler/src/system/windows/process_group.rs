//! Makes sure that the tools end with the process that started them, on Windows.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use sideline_common::system::Job;
use windows_sys::Win32::System::Threading::{BELOW_NORMAL_PRIORITY_CLASS, CREATE_NO_WINDOW};

/// Ends the processes tied to it when the game ends, even if the game is killed: they belong to a
/// job that only the game holds open.
#[derive(Default)]
pub struct ProcessGroup {
    job: Option<Job>,
}

impl ProcessGroup {
    pub fn spawn(&mut self, command: &mut Command) -> io::Result<Child> {
        let job = match &mut self.job {
            Some(job) => job,
            absent => absent.insert(Job::new(true)?),
        };
        let command = command.creation_flags(CREATE_NO_WINDOW | BELOW_NORMAL_PRIORITY_CLASS);
        command.spawn().inspect(|child| job.add(child))
    }
}
