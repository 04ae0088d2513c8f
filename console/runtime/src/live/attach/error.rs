//! The errors of finding a game and attaching to it.

use std::{error, fmt, io};

/// The reason why games cannot be listed, or why one cannot be reached.
#[derive(Debug)]
#[non_exhaustive]
pub enum AttachError {
    /// The folder in which games keep their sockets cannot be read, or is not private.
    Listing(io::Error),
    /// The game is listed, but does not accept a connection.
    Unreachable {
        /// The name of its executable.
        name: String,
        /// Its process id.
        process: u32,
        /// The operating system's error.
        cause: io::Error,
    },
    /// The game has ended, or has dropped its console.
    GameEnded,
    /// The game has closed the connection, for this reason.
    Refused(String),
}

impl fmt::Display for AttachError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Listing(cause) => cause.fmt(f),
            Self::Unreachable { name, process, cause } => {
                write!(f, "cannot reach {name} ({process}): {cause}; restart it")
            }
            Self::GameEnded => f.write_str("the game has ended"),
            Self::Refused(reason) => f.write_str(reason),
        }
    }
}

impl error::Error for AttachError {}
