//! Tells who this process's user is, and who owns a pipe.

#![expect(unsafe_code, reason = "std knows no security identifiers")]

use std::os::windows::io::{AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle};
use std::{io, ptr};

use widestring::U16CStr;
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, GetSecurityInfo, SE_KERNEL_OBJECT,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

pub fn check(is_done: i32) -> io::Result<()> {
    if is_done == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Returns the user's security identifier, as text. It is the same in an elevated process.
pub fn user() -> io::Result<String> {
    // An identifier has at most 68 bytes, and follows the structure.
    let (mut token, mut facts, mut length) = (ptr::null_mut(), [0u64; 16], 0);
    // SAFETY: the token is owned once it is open. The buffer is aligned, its size is given, and it
    // holds the identifier that the structure points to.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let (token, size) = (OwnedHandle::from_raw_handle(token), size_of_val(&facts) as u32);
        let facts = facts.as_mut_ptr().cast::<TOKEN_USER>();
        check(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            facts.cast(),
            size,
            &mut length,
        ))?;
        as_text((*facts).User.Sid)
    }
}

pub fn owner_of(object: BorrowedHandle<'_>) -> io::Result<String> {
    let (mut owner, mut descriptor) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the handle is open, and the parts that are not asked for may be null. The owner points
    // into the descriptor, which is freed last.
    unsafe {
        let error = GetSecurityInfo(
            object.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            ptr::null_mut(),
            ptr::null_mut(),
            ptr::null_mut(),
            &mut descriptor,
        );
        if error != 0 {
            return Err(io::Error::from_raw_os_error(error.cast_signed()));
        }
        let text = as_text(owner);
        LocalFree(descriptor);
        text
    }
}

/// # Safety
///
/// `identifier` must be null or valid.
unsafe fn as_text(identifier: PSID) -> io::Result<String> {
    let mut wide = ptr::null_mut();
    // SAFETY: on success the text ends with a zero, and is the caller's to free.
    unsafe {
        check(ConvertSidToStringSidW(identifier, &mut wide))?;
        let text = U16CStr::from_ptr_str(wide).to_string_lossy();
        LocalFree(wide.cast());
        Ok(text)
    }
}
