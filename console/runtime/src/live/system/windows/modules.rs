//! Asks Windows what is where in this process.

#![expect(unsafe_code, reason = "these are calls into the system")]

use std::ffi::CString;
use std::ops::Range;
use std::ptr;

use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    GetModuleHandleW, GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32, LoadLibraryExW,
};
use windows_sys::Win32::System::Memory::{
    MEM_FREE, MEMORY_BASIC_INFORMATION, PAGE_EXECUTE, PAGE_EXECUTE_READ, PAGE_EXECUTE_READWRITE,
    PAGE_EXECUTE_WRITECOPY, VirtualQuery,
};
use windows_sys::Win32::System::ProcessStatus::K32EnumProcessModules;
use windows_sys::Win32::System::Threading::GetCurrentProcess;
use windows_sys::w;

/// A DLL starts at a multiple of this.
const GRANULE: usize = 64 * 1024;

/// Returns the address at which the executable starts.
pub fn executable() -> usize {
    // SAFETY: a null name stands for the executable.
    unsafe { GetModuleHandleW(ptr::null()) }.expose_provenance()
}

/// Returns the lowest address in the range at which a DLL of this size would fit.
pub fn find_room(range: Range<usize>, size: usize) -> Option<usize> {
    let mut start = range.start;
    while start + size <= range.end {
        let region = region_at(start)?;
        if region.State == MEM_FREE && region.RegionSize >= size {
            return Some(start);
        }
        start = (start + region.RegionSize).next_multiple_of(GRANULE);
    }
    None
}

pub fn is_code(address: usize) -> bool {
    const EXECUTABLE: u32 =
        PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    region_at(address).is_some_and(|region| region.Protect & EXECUTABLE != 0)
}

/// Describes the pages from this address on that are all alike.
fn region_at(address: usize) -> Option<MEMORY_BASIC_INFORMATION> {
    let mut region = MEMORY_BASIC_INFORMATION::default();
    // SAFETY: any address is accepted, and the size of the structure is given.
    let length = unsafe {
        VirtualQuery(ptr::without_provenance(address), &mut region, size_of_val(&region))
    };
    (length > 0).then_some(region)
}

/// The DLLs in the process, in the order in which they are searched.
pub struct Modules(Vec<HMODULE>);

impl Modules {
    /// The C runtime comes first, since ntdll and the old msvcrt have functions of the same names.
    pub fn list() -> Self {
        // SAFETY: the names end with a zero, and the C runtime is a part of the system.
        let mut all = unsafe {
            let system =
                LoadLibraryExW(w!("ucrtbase.dll"), ptr::null_mut(), LOAD_LIBRARY_SEARCH_SYSTEM32);
            vec![GetModuleHandleW(w!("vcruntime140.dll")), system]
        };
        let (mut loaded, mut needed): (Vec<HMODULE>, _) = (Vec::new(), 1024);
        while needed as usize > size_of_val(&*loaded) {
            loaded.resize(needed as usize / size_of::<HMODULE>(), ptr::null_mut());
            // SAFETY: the size of the list is given.
            unsafe {
                K32EnumProcessModules(GetCurrentProcess(), loaded.as_mut_ptr(), needed, &mut needed)
            };
        }
        all.append(&mut loaded);
        all.retain(|module| !module.is_null());
        Self(all)
    }

    /// Returns the address of the first export with this name. Its DLL then stays loaded for good.
    pub fn find(&self, name: &str) -> Option<usize> {
        const PINNED: u32 = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
        let name = CString::new(name).ok()?;
        self.0.iter().find_map(|&module| {
            // SAFETY: the name ends with a zero. Both calls fail for a DLL that has been unloaded.
            unsafe {
                let address = GetProcAddress(module, name.as_ptr().cast())? as *const u16;
                (GetModuleHandleExW(PINNED, address, &mut ptr::null_mut()) != 0)
                    .then(|| address.addr())
            }
        })
    }
}
