//! Implements local connections with Unix domain sockets.

use std::fs::{self, Permissions};
use std::io;
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
pub use std::os::unix::net::UnixStream as Stream;
use std::path::{Path, PathBuf};

pub struct Listener(UnixListener);

impl Listener {
    /// Listens on a socket that only this user can open, and returns its address. `folder` must be
    /// new and belong to this run.
    pub fn bind(folder: &Path) -> io::Result<(Self, PathBuf)> {
        fs::set_permissions(folder, Permissions::from_mode(0o700))?;
        let address = folder.join("socket");
        let listener = UnixListener::bind(&address)?;
        fs::set_permissions(&address, Permissions::from_mode(0o600))?;
        Ok((Self(listener), address))
    }

    pub fn accept(&self) -> io::Result<Stream> {
        Ok(self.0.accept()?.0)
    }
}

pub fn connect(address: &Path) -> io::Result<Stream> {
    Stream::connect(address)
}

pub fn hang_up(stream: &Stream) {
    let _ = stream.shutdown(Shutdown::Both);
}

/// Returns whether the socket belongs to this user, and is in a folder where no other user can
/// replace it.
pub fn is_own_address(address: &Path) -> io::Result<bool> {
    let (socket, folder) = (fs::symlink_metadata(address)?, address.with_file_name(""));
    Ok(super::files::is_private(&socket) && super::files::is_private(&fs::metadata(folder)?))
}
