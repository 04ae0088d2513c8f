//! Implements local connections with Windows named pipes.

use std::io::{self, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{ptr, thread};

use interprocess::os::windows::named_pipe::pipe_mode::Bytes;
use interprocess::os::windows::named_pipe::{DuplexPipeStream, PipeListener, PipeListenerOptions};
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::U16CString;
use windows_sys::Win32::System::IO::CancelIoEx;

use super::owners::{owner_of, user};

const PREFIX: &str = r"\\.\pipe\sideline-";

/// The default is 512 bytes, with which a picture of the console would take thousands of turns.
const BUFFER_SIZE: u32 = 64 * 1024;

pub struct Listener(PipeListener<Bytes, Bytes>);

pub struct Stream {
    pipe: DuplexPipeStream<Bytes>,
    is_closed: AtomicBool,
    /// Held while a thread reads.
    reading: Mutex<()>,
}

impl Listener {
    /// Listens on a pipe that only this user can open, and returns its address. `folder` must be
    /// new and belong to this run.
    pub fn bind(folder: &Path) -> io::Result<(Self, PathBuf)> {
        let name = folder.file_name().unwrap_or_default().display();
        let address = PathBuf::from(format!("{PREFIX}{name}"));
        let user = user()?;
        Ok((Self::bind_as(&address, &user, &user)?, address))
    }

    /// `admitted` gets all rights to the pipe, and nobody else gets any.
    fn bind_as(address: &Path, owner: &str, admitted: &str) -> io::Result<Self> {
        let rights = U16CString::from_str_truncate(format!("O:{owner}D:P(A;;GA;;;{admitted})"));
        (PipeListenerOptions::new().path(address).accept_remote(false))
            .security_descriptor(Some(SecurityDescriptor::deserialize(&rights)?))
            .input_buffer_size_hint(BUFFER_SIZE)
            .output_buffer_size_hint(BUFFER_SIZE)
            .create_duplex()
            .map(Self)
    }

    pub fn accept(&self) -> io::Result<Stream> {
        self.0.accept().map(Stream::new)
    }
}

impl Stream {
    fn new(pipe: DuplexPipeStream<Bytes>) -> Self {
        Self { pipe, is_closed: false.into(), reading: Mutex::new(()) }
    }
}

/// Refuses another user's pipe. Anyone can create one under the name of a game that has ended.
pub fn connect(address: &Path) -> io::Result<Stream> {
    let pipe = DuplexPipeStream::connect_by_path(address)?;
    if owner_of(pipe.as_handle())? != user()? {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the pipe is another user's"));
    }
    Ok(Stream::new(pipe))
}

/// A pipe cannot be shut down. So the reading thread is made to see its end, and the peer sees it
/// when the stream is dropped.
#[expect(unsafe_code, reason = "std cannot cancel a read")]
pub fn hang_up(stream: &Stream) {
    stream.is_closed.store(true, Ordering::SeqCst);
    // A thread that has just passed the flag may not have begun its read yet.
    while stream.reading.try_lock().is_err() && !stream.reading.is_poisoned() {
        // SAFETY: the handle is open, and a null pointer stands for all its requests.
        unsafe { CancelIoEx(stream.pipe.as_handle().as_raw_handle(), ptr::null()) };
        thread::sleep(Duration::from_millis(1));
    }
}

/// Returns whether the address is a Sideline pipe on the local computer. [`connect`] checks its owner.
pub fn is_own_address(address: &Path) -> io::Result<bool> {
    Ok(address.to_string_lossy().starts_with(PREFIX))
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (_turn, is_closed) = (self.reading.lock(), || self.is_closed.load(Ordering::SeqCst));
        let read = if is_closed() { Ok(0) } else { (&self.pipe).read(buffer) };
        read.or_else(|error| if is_closed() { Ok(0) } else { Err(error) })
    }
}

impl Write for &Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&self.pipe).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use windows_sys::Win32::Foundation::ERROR_INVALID_OWNER;
    use windows_sys::Win32::Security::Authorization::ConvertSecurityDescriptorToStringSecurityDescriptorW;
    use windows_sys::Win32::Security::{
        DACL_SECURITY_INFORMATION, GetKernelObjectSecurity, OWNER_SECURITY_INFORMATION,
    };

    #[test]
    #[expect(unsafe_code, reason = "it reads the rights back from the system")]
    fn only_the_user_has_rights_to_the_pipe() {
        let folder = tempfile::tempdir().unwrap();
        let (_listener, address) = Listener::bind(folder.path()).unwrap();
        let stream = connect(&address).unwrap();
        let parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
        let (mut buffer, mut length, mut text) = ([0u64; 128], 0, ptr::null_mut());
        // SAFETY: the buffer's size is given, and the text ends with a zero.
        let rights = unsafe {
            let (pipe, descriptor) =
                (stream.pipe.as_handle().as_raw_handle(), buffer.as_mut_ptr().cast());
            assert_ne!(GetKernelObjectSecurity(pipe, parts, descriptor, 1024, &mut length), 0);
            let convert = ConvertSecurityDescriptorToStringSecurityDescriptorW;
            assert_ne!(convert(descriptor, 1, parts, &mut text, ptr::null_mut()), 0);
            U16CString::from_ptr_str(text).to_string_lossy()
        };
        // The built-in administrator is written as `LA`, so the two names are compared with each other.
        let (owner, list) = rights.strip_prefix("O:").unwrap().split_once("D:").unwrap();
        assert!(
            list.matches('(').count() == 1 && list.ends_with(&format!(";;;{owner})")),
            "{rights}"
        );
    }

    #[test]
    fn a_pipe_of_another_user_cannot_be_used() {
        const GUEST: &str = "S-1-5-21-1-2-3-501";
        const ADMINISTRATORS: &str = "S-1-5-32-544";
        let (user, address) =
            (user().unwrap(), |name| format!("{PREFIX}{name}-{}", std::process::id()));
        let refusal = |name, owner, admitted| {
            let _listener = Listener::bind_as(address(name).as_ref(), owner, admitted)?;
            io::Result::Ok(connect(address(name).as_ref()).err().map(|it| it.kind()))
        };
        assert_eq!(refusal("own", &user, &user).unwrap(), None);
        // Wine keeps a pipe's access list, but lets everyone in.
        if std::env::var_os("WINEPREFIX").is_none() {
            let refusal = refusal("closed", &user, GUEST).unwrap();
            assert_eq!(refusal, Some(io::ErrorKind::PermissionDenied));
        }
        // Only an administrator can give a pipe away, and Wine's user is one.
        match refusal("foreign", ADMINISTRATORS, &user) {
            Ok(refusal) => assert_eq!(refusal, Some(io::ErrorKind::PermissionDenied)),
            Err(error) => assert_eq!(error.raw_os_error(), Some(ERROR_INVALID_OWNER as i32)),
        }
    }
}
