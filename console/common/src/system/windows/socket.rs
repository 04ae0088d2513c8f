use std::io;
use std::path::{Path, PathBuf};

use interprocess::os::windows::named_pipe::pipe_mode::Bytes;
use interprocess::os::windows::named_pipe::{DuplexPipeStream, PipeListener, PipeListenerOptions};
use interprocess::os::windows::security_descriptor::SecurityDescriptor;

pub type Stream = DuplexPipeStream<Bytes>;

pub struct Listener(PipeListener<Bytes, Bytes>);

impl Listener {
    /// Listens for this user alone, and gives the address. `folder` is new, and this run's own.
    pub fn bind(folder: &Path) -> io::Result<(Self, PathBuf)> {
        let name = folder.file_name().unwrap_or_default().display();
        let address = PathBuf::from(format!(r"\\.\pipe\sideline-{name}"));
        // All rights for its owner, and none for anyone else.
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

/// A pipe ends when either side has dropped it.
pub fn hang_up(_stream: &Stream) {}

/// Whether it is a pipe on this machine. Its access list is not read.
pub fn is_own_address(address: &Path) -> io::Result<bool> {
    Ok(address.to_string_lossy().starts_with(r"\\.\pipe\sideline-"))
}
