//! Opens libraries, and finds the file that an address belongs to, on Unix.

#![expect(unsafe_code, reason = "these are calls into the system's loader")]

use std::error::Error;
use std::ffi::{CStr, OsStr, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LOCAL, RTLD_NOW};

/// Advice to append when a library is rejected. Apple's linker signs each library, but without an
/// identity.
pub const LOAD_ADVICE: &str = match cfg!(target_os = "macos") {
    true => {
        ". A game that is signed with the hardened runtime needs the entitlement \
         `com.apple.security.cs.disable-library-validation`"
    }
    false => "",
};

/// Opens a library. If it `is_shared`, libraries that are loaded later can use its symbols. The
/// error is the loader's message.
///
/// # Safety
///
/// The library's initialisers are run, and must be safe to run.
pub unsafe fn open_library(file: &Path, is_shared: bool) -> Result<libloading::Library, String> {
    let scope = if is_shared { RTLD_GLOBAL } else { RTLD_LOCAL };
    // SAFETY: the caller guarantees it. Binding every symbol now makes a missing one an error here.
    // Otherwise it would end the game when it is first called.
    let opened = unsafe { Library::open(Some(file), RTLD_NOW | scope) };
    opened.map(Into::into).map_err(|error| {
        let cause = error.source().unwrap_or(&error).to_string();
        cause.replace(&format!("{}: ", file.display()), "")
    })
}

/// Returns the executable or library that contains the address.
pub fn file_at(address: *const c_void) -> Option<PathBuf> {
    let mut facts = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` accepts any address, and an all-zero `Dl_info` is valid. The name is valid
    // while its library is loaded, and callers ask only about code that is running or is never
    // unloaded.
    unsafe {
        libc::dladdr(address, facts.as_mut_ptr());
        let name = facts.assume_init().dli_fname;
        (!name.is_null()).then(|| OsStr::from_bytes(CStr::from_ptr(name).to_bytes()).into())
    }
}
