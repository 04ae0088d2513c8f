//! Reserves standard input and output for the protocol, on Windows.

use std::fs::File;
use std::io::{self, Write};
use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle, RawHandle};

use windows_sys::Win32::System::Console::{
    STD_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};

/// Takes standard input and output for the caller's exclusive use. From then on, the rest of the
/// process finds standard input empty, and its standard output goes to standard error.
pub fn take_standard_streams() -> io::Result<(File, File)> {
    io::stdout().flush()?;
    let input = io::stdin().as_handle().try_clone_to_owned()?;
    let output = io::stdout().as_handle().try_clone_to_owned()?;
    redirect(STD_INPUT_HANDLE, File::open("NUL")?.into_raw_handle())?;
    redirect(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle())?;
    Ok((input.into(), output.into()))
}

#[expect(unsafe_code, reason = "std cannot replace a standard stream")]
fn redirect(stream: STD_HANDLE, target: RawHandle) -> io::Result<()> {
    // SAFETY: `target` is never closed.
    match unsafe { SetStdHandle(stream, target) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
