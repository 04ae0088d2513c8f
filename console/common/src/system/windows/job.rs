//! Ties other processes to the life of this one.

#![expect(unsafe_code, reason = "std knows no job objects")]

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::Child;
use std::{io, ptr};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};

use super::owners::check;

/// Kills its processes when it is dropped, or when this process ends in any way.
pub struct Job(OwnedHandle);

impl Job {
    /// If it `has_descendants`, the processes that its processes start belong to it too.
    pub fn new(has_descendants: bool) -> io::Result<Self> {
        // SAFETY: both arguments are optional, and the result is null or a handle that nobody owns.
        let job =
            unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | if has_descendants { 0 } else { JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK };
        // SAFETY: the class is that of the structure, whose size is given.
        check(unsafe {
            SetInformationJobObject(
                job.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            )
        })?;
        Ok(Self(job))
    }

    pub fn add(&self, child: &Child) {
        // SAFETY: both handles are open. It fails if the process has ended already.
        unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), child.as_raw_handle()) };
    }
}
