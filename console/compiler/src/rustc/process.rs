//! Starts and reads child processes that never outlive the game.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use sideline_common::messages::build_record::BuildRecord;

use super::{Deadline, Failure};
use crate::game::obstacle::Obstacle;
use crate::system::ProcessGroup;

/// How soon a cancellation is noticed.
pub const POLL: Duration = Duration::from_millis(2);

/// The longest line of output that is read at once. It is large because a diagnostic quotes its
/// source once for each of its spans.
const LONGEST_ROW: u64 = 32 << 20;

/// Environment variables that are meant for the game or for the build that started it, and would be
/// harmful or noisy in rustc.
const UNINHERITED: [&str; 5] =
    ["LD_PRELOAD", "MAKEFLAGS", "MFLAGS", "CARGO_MAKEFLAGS", "RUSTC_LOG"];

pub struct Spawner {
    folder: PathBuf,
    process_group: ProcessGroup,
    /// The toolchain's version, for the message that says which toolchain is missing.
    version: &'static str,
}

impl Spawner {
    pub fn new(folder: &Path, record: &BuildRecord) -> Self {
        let version = record.rustc_version.lines().next().unwrap_or_default();
        Self { folder: folder.to_owned(), process_group: ProcessGroup::default(), version }
    }

    /// Returns the tools' working folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Starts a tool whose messages are read with [`Process::next_row`].
    pub fn spawn(&mut self, command: &mut Command) -> Result<Process, Obstacle> {
        let program = PathBuf::from(command.get_program());
        self.try_spawn(command).map_err(|source| match program.is_relative() || program.exists() {
            true => Obstacle::CannotStart { program, source },
            false => Obstacle::ToolchainMissing { program, version: self.version },
        })
    }

    fn try_spawn(&mut self, command: &mut Command) -> std::io::Result<Process> {
        for variable in UNINHERITED {
            command.env_remove(variable);
        }
        let (reader, writer) = std::io::pipe()?;
        if command.get_current_dir().is_none() {
            command.current_dir(&self.folder);
        }
        command.stdin(Stdio::piped());
        let spawned = self.process_group.spawn(command.stdout(writer.try_clone()?).stderr(writer));
        // The command holds the pipe's write end, which must be closed or the reader would never
        // see the end.
        command.stdout(Stdio::null()).stderr(Stdio::null());

        let (sender, rows) = mpsc::sync_channel(4);
        let process = Process { child: spawned?, rows };
        thread::Builder::new().name("sideline-tool".into()).spawn(move || {
            let mut reader = BufReader::new(reader);
            let mut row = Vec::new();
            while reader.by_ref().take(LONGEST_ROW).read_until(b'\n', &mut row).is_ok_and(|n| n > 0)
                && sender.send(String::from_utf8_lossy(&row).into_owned()).is_ok()
            {
                row.clear();
            }
        })?;
        Ok(process)
    }
}

/// A running tool, which is killed and reaped when it is dropped.
pub struct Process {
    child: Child,
    rows: Receiver<String>,
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits until the tool has ended, and returns whether it succeeded.
    pub fn succeeded(&mut self) -> bool {
        self.child.wait().is_ok_and(|status| status.success())
    }

    /// Gives the tool all of its input.
    pub fn send(&mut self, input: &str) {
        crate::system::bring_along(self.id());
        if let Some(mut stdin) = self.child.stdin.take() {
            // A tool that has died is noticed by what it fails to produce.
            let _ = stdin.write_all(input.as_bytes());
        }
    }

    /// Returns the next line that the tool prints, or `None` once it has ended.
    pub fn next_row(&self, deadline: &mut Deadline<'_>) -> Result<Option<String>, Failure> {
        loop {
            deadline.check()?;
            match self.rows.recv_timeout(POLL) {
                Ok(row) => return Ok(Some(row)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// All that the tool prints until it ends, up to a screenful.
    pub fn read_to_end(&self, deadline: &mut Deadline<'_>) -> Result<String, Failure> {
        let mut said = String::new();
        while let Some(row) = self.next_row(deadline)? {
            append_briefly(&mut said, &row);
        }
        Ok(said)
    }

    /// Kills the tool without waiting to reap it.
    pub fn stop(&mut self) {
        // Fails only if it has ended already.
        let _ = self.child.kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
        let _ = self.child.wait();
    }
}

/// Adds to what a tool said, as long as that still fits in a message.
pub fn append_briefly(said: &mut String, more: &str) {
    const LONGEST: usize = 1000;
    said.push_str(&more[..more.floor_char_boundary(LONGEST.saturating_sub(said.len()))]);
}

/// Moves a rustc's or rustdoc's arguments into a file, since Windows allows a command 32,767 characters.
pub fn through_file(command: &Command, file: &Path) -> Result<Command, Obstacle> {
    let rows: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    fs::write(file, rows.join("\n")).map_err(Obstacle::disk(file.parent().unwrap_or(file)))?;
    let mut short = Command::new(command.get_program());
    short.arg(format!("@{}", file.display()));
    for (variable, value) in command.get_envs() {
        match value {
            Some(value) => short.env(variable, value),
            None => short.env_remove(variable),
        };
    }
    Ok(short)
}
