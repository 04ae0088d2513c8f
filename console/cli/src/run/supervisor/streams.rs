//! Copies what the game prints into the console, and on to where it would have gone.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anstream::adapter::WinconBytes;
use sideline_api::runtime::output::{self, OutputKind};

use super::Wiring;
use crate::run::system;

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
        let errors = system::duplicate(io::stderr())?;
        let output = match wiring {
            Wiring::Direct => return Ok(Self(Vec::new())),
            Wiring::Protocol => errors.try_clone()?,
            Wiring::Copied | Wiring::Prompt => system::duplicate(io::stdout())?,
        };
        let are_one = system::are_one(&output, &errors)?;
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
    ) -> io::Result<(Arc<Mutex<Self>>, File)> {
        let (is_terminal, [source, inlet]) =
            (destination.is_terminal(), system::stream_like(&destination)?);
        let watched = source.try_clone()?;
        let destination = Some(destination).filter(|_| wiring != Wiring::Prompt || !is_terminal);
        let stream = Arc::new(Mutex::new(Self {
            source: Some(source),
            destination,
            kind,
            parser: WinconBytes::new(),
            keeps_colours: wiring != Wiring::Protocol,
        }));
        let for_thread = stream.clone();
        thread::spawn(move || {
            while Self::copy(&for_thread) {
                system::await_content(&watched);
            }
        });
        Ok((stream, inlet))
    }

    /// Copies what is there to read. Returns false once the stream has ended.
    fn copy(stream: &Mutex<Self>) -> bool {
        let (mut this, mut buffer) =
            (stream.lock().unwrap_or_else(PoisonError::into_inner), [0; BUFFER_SIZE]);
        for _ in 0..MOST_READS {
            match this.source.as_ref().map(|source| system::read_now(source, &mut buffer)) {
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
        self.destination.as_mut().map_or(Ok(()), |destination| system::write(destination, bytes))
    }
}
