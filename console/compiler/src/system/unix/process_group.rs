//! Makes sure that the tools end with the process that started them, on Unix.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Ends the processes tied to it when the game ends, even if the game is killed.
///
/// A shell leads their process group and reads a pipe that only the game holds open. Asking the
/// kernel for a death signal would take a `fork` of the game, which stalls all of its threads.
#[derive(Default)]
pub struct ProcessGroup {
    shell: Option<Child>,
}

impl ProcessGroup {
    pub fn spawn(&mut self, command: &mut Command) -> io::Result<Child> {
        self.shell.take_if(|shell| !matches!(shell.try_wait(), Ok(None)));
        let shell = match &mut self.shell {
            Some(shell) => shell,
            absent => absent.insert(
                Command::new("/bin/sh")
                    // The shell ignores SIGHUP, which the system sends to a group that is orphaned
                    // while a member is paused.
                    .args(["-c", "trap '' HUP; read _; kill -s KILL 0", "sideline-lifeline"])
                    .env_clear()
                    .current_dir("/")
                    .process_group(0)
                    .stdin(Stdio::piped())
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .spawn()?,
            ),
        };
        command.process_group(shell.id().cast_signed()).spawn()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.shell {
            // `wait` closes the pipe first, which makes the shell kill the group.
            let _ = shell.wait();
        }
    }
}
