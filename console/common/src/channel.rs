//! Carries the messages between a game and a compiler in another process.
//!
//! Each side first sends one line of text with its version. After that, each frame is a four-byte
//! little-endian length followed by a postcard value. The game's first frame is its
//! [`Introduction`].

use std::io::{self, BufRead, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::messages::game::Introduction;
use crate::messages::library::{Exports, Library, LoadError};
use crate::messages::overlay::Update;
use crate::messages::{ToCompiler, ToGame};
use crate::text::hash::fingerprint;

/// The environment variable that gives a game the address of a compiler in another process.
pub const COMPILER_VARIABLE: &str = "SIDELINE_COMPILER";

/// A hash of the source of everything that crosses the channel. Two commits often have one version
/// number, and the encoding does not notice a field that has changed its meaning.
const FINGERPRINT: u64 = fingerprint(&[
    include_bytes!("channel.rs"),
    include_bytes!("image.rs"),
    include_bytes!("messages/build_record.rs"),
    include_bytes!("messages/game.rs"),
    include_bytes!("messages/library.rs"),
    include_bytes!("messages/line.rs"),
    include_bytes!("messages/mod.rs"),
    include_bytes!("messages/project.rs"),
    include_bytes!("messages/reload.rs"),
    include_bytes!("messages/reply.rs"),
    include_bytes!("messages/scope.rs"),
    include_bytes!("status.rs"),
    include_bytes!("text/span_map.rs"),
]);

const LONGEST_GREETING: u64 = 256;

/// A frame from the game.
#[derive(Serialize, Deserialize)]
pub enum GameFrame {
    Message(ToCompiler),
    /// Answers the [`CompilerFrame::Load`] with the same number.
    Loaded(u64, Result<Exports, LoadError>),
}

/// A frame from the compiler.
#[derive(Serialize, Deserialize)]
pub enum CompilerFrame {
    Message(ToGame),
    Load(u64, Box<Library>),
}

/// Returns the version string, which must be identical on both sides.
pub fn version(api_stamp: u64) -> String {
    format!(
        "sideline {} (messages {FINGERPRINT:016x}, API {api_stamp:x})",
        env!("CARGO_PKG_VERSION")
    )
}

/// Sends this side's version, and returns the other side's.
pub fn exchange_versions(
    api_stamp: u64,
    input: &mut dyn BufRead,
    output: &mut dyn Write,
) -> io::Result<String> {
    output.write_all(format!("{}\n", version(api_stamp)).as_bytes())?;
    let mut theirs = String::new();
    input.take(LONGEST_GREETING).read_line(&mut theirs)?;
    let whole = theirs.strip_suffix('\n').map(str::to_owned);
    whole.ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}

// These functions are not generic, so that the messages' serialisation code is compiled only once,
// in this crate.

pub fn write_introduction(output: &mut dyn Write, game: &Introduction) -> io::Result<()> {
    write_frame(output, game)
}

/// Reads the game's first frame. The frame is leaked, because the introduction borrows its strings
/// from it as `&'static str`.
pub fn read_introduction(input: &mut dyn Read) -> io::Result<Introduction> {
    postcard::from_bytes(read_frame(input)?.leak()).map_err(io::Error::other)
}

/// Writes a picture. Its pixels are a frame of their own, which is much quicker than encoding them.
pub fn write_update(output: &mut dyn Write, update: &Update) -> io::Result<()> {
    write_frame(output, update)?;
    output
        .write_all(&u32::try_from(update.pixels.len()).map_err(io::Error::other)?.to_le_bytes())?;
    output.write_all(&update.pixels)
}

pub fn read_update(input: &mut dyn Read) -> io::Result<Update> {
    let update = read_message(input)?;
    Ok(Update { pixels: read_frame(input)?, ..update })
}

impl GameFrame {
    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        write_frame(output, self)
    }

    pub fn read(input: &mut dyn Read) -> io::Result<Self> {
        read_message(input)
    }
}

impl CompilerFrame {
    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        write_frame(output, self)
    }

    pub fn read(input: &mut dyn Read) -> io::Result<Self> {
        read_message(input)
    }
}

/// Writes a message of another conversation, such as the one between `sideline run` and its agent.
pub fn write_frame(output: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(value, vec![0; 4]).map_err(io::Error::other)?;
    let length = u32::try_from(frame.len() - 4).map_err(io::Error::other)?;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    output.write_all(&frame)
}

/// Reads what [`write_frame`] has written.
pub fn read_message<T: DeserializeOwned>(input: &mut dyn Read) -> io::Result<T> {
    postcard::from_bytes(&read_frame(input)?).map_err(io::Error::other)
}

fn read_frame(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    // The buffer grows only as data arrives, so a wrong length cannot cause a huge allocation.
    let (length, mut frame) = (u64::from(u32::from_le_bytes(length)), Vec::new());
    match input.take(length).read_to_end(&mut frame)? as u64 == length {
        true => Ok(frame),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
