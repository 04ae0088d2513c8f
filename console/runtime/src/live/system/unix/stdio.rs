//! Reserves standard input and output for the protocol, on Unix.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};

/// Takes standard input and output for the caller's exclusive use. From then on, the rest of the
/// process finds standard input empty, and its standard output goes to standard error.
pub fn take_standard_streams() -> io::Result<(File, File)> {
    io::stdout().flush()?;
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    redirect(libc::STDIN_FILENO, &File::open("/dev/null")?)?;
    redirect(libc::STDOUT_FILENO, &io::stderr())?;
    Ok((input.into(), output.into()))
}

#[expect(unsafe_code, reason = "std cannot replace a standard stream")]
fn redirect(stream: RawFd, target: &impl AsRawFd) -> io::Result<()> {
    // SAFETY: `target` is open, and `stream` is a standard stream, which stays open throughout.
    match unsafe { libc::dup2(target.as_raw_fd(), stream) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
