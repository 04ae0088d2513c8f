//! Implements local connections with Windows named pipes.

use std::io;
use std::path::{Path, PathBuf};

use interprocess::os::windows::named_pipe::pipe_mode::Bytes;
use interprocess::os::windows::named_pipe::{DuplexPipeStream, PipeListener, PipeListenerOptions};
use interprocess::os::windows::security_descriptor::SecurityDescriptor;

pub type Stream = DuplexPipeStream<Bytes>;

pub struct Listener(PipeListener<Bytes, Bytes>);

impl Listener {
    /// Listens on a pipe that only this user can open, and returns its address. `folder` must be
    /// new and belong to this run.
    pub fn bind(folder: &Path) -> io::Result<(Self, PathBuf)> {
        let name = folder.file_name().unwrap_or_default().display();
        let address = PathBuf::from(format!(r"\\.\pipe\sideline-{name}"));
        // This grants all rights to the pipe's owner, and none to anyone else.
        let rights = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
        let options = PipeListenerOptions::new().path(address.as_path()).accept_remote(false);
        let listener = options.security_descriptor(Some(rights)).create_duplex()?;
        Ok((Self(listener), address))
    }

    pub fn accept(&self) -> io::Result<Stream> {
        self.0.accept()
    }
}

pub fn connect(address: &Path) -> io::Result<Stream> {
    Stream::connect_by_path(address)
}

/// Does nothing: a pipe closes when either side drops it.
pub fn hang_up(_stream: &Stream) {}

/// Returns whether the address is a Sideline pipe on the local computer. Its access control list is
/// not read.
pub fn is_own_address(address: &Path) -> io::Result<bool> {
    Ok(address.to_string_lossy().starts_with(r"\\.\pipe\sideline-"))
}
