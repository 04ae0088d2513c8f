//! Copies what the game prints into the console, and on to where it would have gone.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anstream::adapter::WinconBytes;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions, OutputModes};
use sideline_api::runtime::output::{self, OutputKind};

use super::Wiring;

const BUFFER_SIZE: usize = 64 * 1024;

/// A pipe holds less than this many buffers, so the limit only stops at a game that prints on and on.
const MOST_READS: usize = 32;

pub struct Streams(Vec<Arc<Mutex<Stream>>>);

struct Stream {
    /// `None` once the stream has ended.
    source: Option<File>,
    destination: Option<File>,
    kind: OutputKind,
    /// It drops all escape sequences but those for colours.
    parser: WinconBytes,
    keeps_colours: bool,
}

impl Streams {
    pub fn connect(command: &mut Command, wiring: Wiring) -> io::Result<Self> {
        let errors = File::from(io::stderr().as_fd().try_clone_to_owned()?);
        let output = match wiring {
            Wiring::Direct => return Ok(Self(Vec::new())),
            Wiring::Protocol => errors.try_clone()?,
            Wiring::Copied | Wiring::Prompt => io::stdout().as_fd().try_clone_to_owned()?.into(),
        };
        let identity = |file: &File| rustix::fs::fstat(file).map(|it| (it.st_dev, it.st_ino));
        let are_one = identity(&output)? == identity(&errors)?;
        let (first, inlet) = Stream::open(output, OutputKind::Print, wiring)?;
        command.stdout(inlet.try_clone()?).stderr(inlet);
        // One stream for both keeps their order.
        if are_one {
            return Ok(Self(vec![first]));
        }
        let (second, inlet) = Stream::open(errors, OutputKind::ErrorPrint, wiring)?;
        command.stderr(inlet);
        Ok(Self(vec![first, second]))
    }

    pub fn drain(&self) {
        self.0.iter().for_each(|stream| _ = Stream::copy(stream));
    }
}

impl Stream {
    /// Returns the stream, and the end that the game writes to.
    fn open(
        destination: File,
        kind: OutputKind,
        wiring: Wiring,
    ) -> io::Result<(Arc<Mutex<Self>>, OwnedFd)> {
        let is_terminal = destination.is_terminal();
        let (source, inlet) = match is_terminal {
            true => terminal_like(&destination)?,
            false => io::pipe().map(|(source, inlet)| (source.into(), inlet.into()))?,
        };
        rustix::io::ioctl_fionbio(&source, true)?;
        let watched = source.try_clone()?;
        let destination = Some(destination).filter(|_| wiring != Wiring::Prompt || !is_terminal);
        let stream = Arc::new(Mutex::new(Self {
            source: Some(source.into()),
            destination,
            kind,
            parser: WinconBytes::new(),
            keeps_colours: wiring != Wiring::Protocol,
        }));
        let for_thread = stream.clone();
        thread::spawn(move || {
            while Self::copy(&for_thread) {
                let _ = poll(&mut [PollFd::new(&watched, PollFlags::IN)], None);
            }
        });
        Ok((stream, inlet))
    }

    /// Copies what is there to read. Returns false once the stream has ended.
    fn copy(stream: &Mutex<Self>) -> bool {
        let (mut this, mut buffer) =
            (stream.lock().unwrap_or_else(PoisonError::into_inner), [0; BUFFER_SIZE]);
        for _ in 0..MOST_READS {
            match this.source.as_mut().map(|source| source.read(&mut buffer)) {
                Some(Ok(length @ 1..)) if this.pass_on(&buffer[..length]).is_ok() => {}
                Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => break,
                // If the destination is closed, the game is to find its own stream closed too.
                _ => this.source = None,
            }
        }
        this.source.is_some()
    }

    fn pass_on(&mut self, bytes: &[u8]) -> io::Result<()> {
        let runs = self.parser.extract_next(bytes).map(|(style, text)| {
            if self.keeps_colours { format!("{style}{text}{style:#}") } else { text }
        });
        output::write(self.kind, format_args!("{}", String::from_iter(runs)));
        self.destination.as_mut().map_or(Ok(()), |destination| destination.write_all(bytes))
    }
}

/// Opens a pseudo-terminal, so that the game still finds that it writes to a terminal.
fn terminal_like(real: &File) -> io::Result<(OwnedFd, OwnedFd)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let source = pty::openpt(flags)?;
    pty::unlockpt(&source)?;
    let inlet = pty::ioctl_tiocgptpeer(&source, flags)?;
    termios::tcsetwinsize(&inlet, termios::tcgetwinsize(real)?)?;
    // The real terminal will translate the line ends.
    let mut settings = termios::tcgetattr(&inlet)?;
    settings.output_modes.remove(OutputModes::OPOST);
    termios::tcsetattr(&inlet, OptionalActions::Now, &settings)?;
    Ok((source, inlet))
}
