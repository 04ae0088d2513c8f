//! Walks and extends the stack on x86-64. The system has functions for both, which do nothing in Wine.

#![expect(unsafe_code, reason = "it works with the processor's registers")]

use std::arch::naked_asm;
use std::ffi::c_void;
use std::ptr;

use windows_sys::Win32::System::Diagnostics::Debug::{
    CONTEXT, RtlCaptureContext, RtlLookupFunctionEntry, RtlVirtualUnwind, UNW_FLAG_NHANDLER,
};

#[derive(Default)]
#[repr(align(16))]
struct Registers(CONTEXT);

/// Returns the return addresses on the calling thread's stack, innermost first.
pub fn return_addresses() -> Vec<*const c_void> {
    let (mut addresses, Registers(registers)) = (Vec::new(), &mut Registers::default());
    // SAFETY: the structure is aligned as the system needs it, and each step follows the table of a
    // function that is on this thread's stack.
    unsafe {
        RtlCaptureContext(registers);
        loop {
            let (address, depth, mut base) = (registers.Rip, registers.Rsp, 0);
            let function = RtlLookupFunctionEntry(address, &mut base, ptr::null_mut());
            if function.is_null() {
                return addresses;
            }
            addresses.push(ptr::without_provenance(address as usize));
            let (data, frame) = (&mut ptr::null_mut(), &mut 0);
            RtlVirtualUnwind(
                UNW_FLAG_NHANDLER,
                base,
                address,
                function,
                registers,
                data,
                frame,
                ptr::null_mut(),
            );
            if registers.Rsp == depth {
                return addresses;
            }
        }
    }
}

/// Takes the place of `__chkstk`, which a function calls with the size of its large frame in `rax`. It
/// touches the frame's pages in order, since a stack grows only by one page at a time.
#[unsafe(naked)]
pub extern "C" fn probe_stack() {
    // It changes only `r10` and `r11`, as its callers expect.
    naked_asm!(
        "lea r11, [rsp + 8]",
        "mov r10, r11",
        "sub r10, rax",
        "2: sub r11, 4096",
        "cmp r11, r10",
        "cmovb r11, r10",
        "test [r11], al",
        "cmp r11, r10",
        "jne 2b",
        "ret",
    )
}
