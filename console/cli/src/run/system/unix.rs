//! Starts and watches the game's process on Linux and macOS.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions, OutputModes, Termios};

/// The signals by which a user asks a program to end.
const REQUESTS_TO_END: [Signal; 4] = [Signal::INT, Signal::TERM, Signal::HUP, Signal::PIPE];

const FAULTS: [(Signal, &str); 6] = [
    (Signal::ABORT, "has aborted"),
    (Signal::SEGV, "has crashed with a segmentation fault"),
    (Signal::BUS, "has crashed with a bus error"),
    (Signal::ILL, "has crashed with an illegal instruction"),
    (Signal::FPE, "has crashed with an arithmetic fault"),
    (Signal::KILL, "has been killed"),
];

/// Nothing needs to be kept for a child to end with this process.
pub struct Tie;

/// Starts a child that Linux kills when the calling thread ends, however that happens. macOS has no
/// such thing, and there the game ends when it loses its connection to the command.
#[cfg_attr(
    target_os = "linux",
    expect(unsafe_code, reason = "it runs code between `fork` and `exec`")
)]
pub fn spawn_tied(command: &mut Command) -> io::Result<(Child, Tie)> {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe {
        command
            .pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?))
    };
    Ok((command.spawn()?, Tie))
}

pub fn shield_from_ctrl_c(command: &mut Command) {
    command.process_group(0);
}

/// Returns a function that waits for the child's end. It does not reap the child, so that its id
/// cannot be another's when it is killed.
pub fn watch(child: &Child) -> io::Result<impl FnOnce() -> Option<ExitStatus> + use<>> {
    let process = Pid::from_child(child);
    Ok(move || {
        let wait = || waitid(WaitId::Pid(process), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
        let status = rustix::io::retry_on_intr(wait).ok().flatten()?;
        let raw = status.terminating_signal().or(status.exit_status().map(|code| code << 8))?;
        Some(ExitStatus::from_raw(raw))
    })
}

/// Describes the signal that has ended a process, unless a user has asked for that.
pub fn fatal_signal(status: ExitStatus) -> Option<String> {
    let is_signal = |signal: Signal| status.signal() == Some(signal.as_raw());
    let known =
        FAULTS.iter().find(|(signal, _)| is_signal(*signal)).map(|(_, text)| text.to_string());
    (status.signal().is_some() && !REQUESTS_TO_END.into_iter().any(is_signal))
        .then(|| known.unwrap_or_else(|| format!("has ended ({status})")))
}

/// A running executable can be replaced here, so it needs no stand-in.
pub struct StandIn;

impl StandIn {
    pub fn put(_executable: &Path, _parent: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn withdraw(&self) {}
}

pub struct TerminalSettings(Termios);

impl TerminalSettings {
    pub fn save() -> Option<Self> {
        termios::tcgetattr(io::stdin()).ok().map(Self)
    }

    pub fn restore(&self) {
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
    }
}

pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

pub fn are_one(first: &File, second: &File) -> io::Result<bool> {
    let identity = |file: &File| rustix::fs::fstat(file).map(|it| (it.st_dev, it.st_ino));
    Ok(identity(first)? == identity(second)?)
}

/// Returns the two ends of a stream that stands in for `destination`. The game writes to the second.
pub fn stream_like(destination: &File) -> io::Result<[File; 2]> {
    let (source, inlet) = match destination.is_terminal() {
        true => terminal_like(destination)?,
        false => io::pipe().map(|(source, inlet)| (source.into(), inlet.into()))?,
    };
    rustix::io::ioctl_fionbio(&source, true)?;
    Ok([source.into(), inlet.into()])
}

/// Reads from such a stream, and fails with `WouldBlock` if it is empty.
pub fn read_now(mut source: &File, buffer: &mut [u8]) -> io::Result<usize> {
    source.read(buffer)
}

pub fn write(destination: &mut File, bytes: &[u8]) -> io::Result<()> {
    destination.write_all(bytes)
}

pub fn await_content(source: &File) {
    let _ = poll(&mut [PollFd::new(source, PollFlags::IN)], None);
}

/// Opens a pseudo-terminal, so that the game still finds that it writes to a terminal.
fn terminal_like(real: &File) -> io::Result<(OwnedFd, OwnedFd)> {
    let source = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&source, rustix::io::FdFlags::CLOEXEC)?;
    pty::grantpt(&source).and_then(|()| pty::unlockpt(&source))?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let inlet = rustix::fs::open(pty::ptsname(&source, Vec::new())?, flags, Mode::empty())?;
    termios::tcsetwinsize(&inlet, termios::tcgetwinsize(real)?)?;
    // The real terminal will translate the line ends.
    let mut settings = termios::tcgetattr(&inlet)?;
    settings.output_modes.remove(OutputModes::OPOST);
    termios::tcsetattr(&inlet, OptionalActions::Now, &settings)?;
    Ok((source, inlet))
}
