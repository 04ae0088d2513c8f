//! Opens libraries, and finds the file that an address belongs to, on Windows.

#![expect(unsafe_code, reason = "these are calls into the system's loader")]

use std::ffi::{OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::ptr;

use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleFileNameW, GetModuleHandleExW,
};

pub const LOAD_ADVICE: &str = "";

/// Opens a library. Sharing needs no flag: a later library refers to this one by name, and the
/// loader resolves it by that name.
///
/// # Safety
///
/// The library's initialisers are run, and must be safe to run.
pub unsafe fn open_library(
    file: &Path,
    _is_shared: bool,
) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: the caller guarantees it.
    unsafe { libloading::Library::new(file) }
}

/// Returns the executable or library that contains the address.
pub fn file_at(address: *const c_void) -> Option<PathBuf> {
    const LONGEST_PATH: u32 = 32_768;
    let flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let (mut module, mut name) = (ptr::null_mut(), vec![0; LONGEST_PATH as usize]);
    // SAFETY: with `FROM_ADDRESS` any address is accepted, and the buffer's length is passed along.
    let length = unsafe {
        if GetModuleHandleExW(flags, address.cast(), &mut module) == 0 {
            return None;
        }
        GetModuleFileNameW(module, name.as_mut_ptr(), LONGEST_PATH)
    };
    Some(OsString::from_wide(&name[..length as usize]).into())
}
