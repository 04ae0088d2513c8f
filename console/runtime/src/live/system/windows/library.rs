//! Opens libraries, and finds the file that an address belongs to, on Windows.

#![expect(unsafe_code, reason = "these are calls into the system's loader")]

use std::error::Error;
use std::ffi::{OsString, c_void};
use std::fs::{self, File};
use std::os::windows::ffi::OsStringExt;
use std::path::{self, Component, Path, PathBuf, Prefix};
use std::sync::{Mutex, PoisonError};
use std::{io, ptr};

use libloading::Library;
use sideline_common::image::Image;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleFileNameW, GetModuleHandleExW,
};

use super::binding::Binder;
use super::modules;

pub const LOAD_ADVICE: &str = "";

/// How far an instruction can refer.
const REACH: usize = i32::MAX as usize;

/// The libraries that have been opened.
static OPENED: Mutex<Option<Opened>> = Mutex::new(None);

/// How often another address is tried, in case a thread of the game has just taken the free one.
const ATTEMPTS: usize = 3;

struct Opened {
    binder: Binder,
    /// No room for a library is left below this address.
    floor: usize,
}

/// Binds an [`Image`] and loads it. If it `is_shared`, libraries that are loaded later can use its
/// symbols. The error says why it cannot be loaded.
///
/// # Safety
///
/// The image must have been linked for this executable.
pub unsafe fn open_library(file: &Path, is_shared: bool) -> Result<Library, String> {
    let image =
        File::open(file).and_then(|mut it| Image::read(&mut it)).map_err(|it| it.to_string())?;
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let executable = modules::executable();
    let Opened { binder, floor } =
        opened.get_or_insert_with(|| Opened { binder: Binder::default(), floor: executable });
    let (dll, mut cause) = (file.with_extension("dll"), String::new());
    for _ in 0..ATTEMPTS {
        let base = modules::find_room(*floor..executable + REACH, image.size as usize)
            .ok_or("no room is left within 2 GiB of the game's code; start the game anew, and keep large data out of statics")?;
        // SAFETY: the caller guarantees it.
        let bound = unsafe { binder.bind(&image, base) }?;
        let written = (fs::write(&dll, bound).and_then(|()| verbatim(&dll)))
            .map_err(|error| format!("cannot write {}: {error}", dll.display()))?;
        // SAFETY: it has no entry point, so no code runs.
        match unsafe { Library::new(&written) } {
            Ok(library) => {
                *floor = base;
                is_shared.then(|| binder.share(&image, base));
                return Ok(library);
            }
            Err(error) => cause = error.source().unwrap_or(&error).to_string(),
        }
    }
    Err(format!(
        "{cause}; Windows must let the game load DLLs that have no signature and no relocations"
    ))
}

/// The loader wants backslashes, and takes a long path only if it starts with `\\?\`. `canonicalize`
/// gives that form too, but under Wine it fails for a long path.
fn verbatim(file: &Path) -> io::Result<PathBuf> {
    let file = path::absolute(file)?;
    let mut parts = file.components();
    let Some(Component::Prefix(start)) = parts.next() else { return Ok(file) };
    let start = match start.kind() {
        Prefix::Disk(letter) => PathBuf::from(format!(r"\\?\{}:\", char::from(letter))),
        Prefix::UNC(server, share) => {
            OsString::from_iter([r"\\?\UNC\".as_ref(), server, r"\".as_ref(), share]).into()
        }
        _ => return Ok(file),
    };
    Ok(start.join(parts.as_path()))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loader_gets_a_verbatim_path() {
        for (given, wanted) in [
            ("C:/a/../b/c.dll", r"\\?\C:\b\c.dll"),
            (r"\\server\share\b\c.dll", r"\\?\UNC\server\share\b\c.dll"),
            (r"\\?\C:\b\c.dll", r"\\?\C:\b\c.dll"),
        ] {
            assert_eq!(verbatim(given.as_ref()).unwrap().as_os_str(), wanted);
        }
    }
}
