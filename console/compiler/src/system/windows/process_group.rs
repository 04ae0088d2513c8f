//! Makes sure that the tools end with the process that started them, on Windows.

#![expect(unsafe_code, reason = "std knows no job objects")]

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::{io, ptr};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{BELOW_NORMAL_PRIORITY_CLASS, CREATE_NO_WINDOW};

/// Ends the processes tied to it when the game ends, even if the game is killed: they belong to a
/// job that only the game holds open.
#[derive(Default)]
pub struct ProcessGroup {
    job: Option<OwnedHandle>,
}

impl ProcessGroup {
    pub fn spawn(&mut self, command: &mut Command) -> io::Result<Child> {
        let job = match &mut self.job {
            Some(job) => job,
            absent => absent.insert(create_job()?),
        };
        let child =
            command.creation_flags(CREATE_NO_WINDOW | BELOW_NORMAL_PRIORITY_CLASS).spawn()?;
        // SAFETY: both handles are open. It fails if the process has ended already.
        unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
        Ok(child)
    }
}

fn create_job() -> io::Result<OwnedHandle> {
    // SAFETY: both arguments are optional, and the result is null or a handle that nobody owns.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the class is that of the structure, whose size is given.
    let is_set = unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        )
    };
    if is_set == 0 { Err(io::Error::last_os_error()) } else { Ok(job) }
}
