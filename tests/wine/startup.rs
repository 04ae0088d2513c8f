//! Stands in for the static part of Microsoft's C runtime, so that the tests can link for Windows
//! without Microsoft's SDK. Each `part` is compiled into an object of its own.

#![no_std]

#[cfg(part = "program")]
mod program {
    type Constructor = Option<unsafe extern "C" fn()>;

    unsafe extern "C" {
        fn main(count: i32, arguments: *const *const u8) -> i32;
        fn exit(code: i32) -> !;
        // The linker sorts the constructors between these two.
        static __xc_a: Constructor;
        static __xc_z: Constructor;
        fn _initterm(first: *const Constructor, last: *const Constructor);
    }

    core::arch::global_asm!(
        r#".section .CRT$XCA,"dr"; .p2align 3; __xc_a: .quad 0"#,
        r#".section .CRT$XCZ,"dr"; .p2align 3; __xc_z: .quad 0"#,
    );

    #[unsafe(no_mangle)]
    extern "C" fn mainCRTStartup() -> ! {
        // SAFETY: the range holds only constructors. std asks the system for the arguments.
        unsafe {
            _initterm(&raw const __xc_a, &raw const __xc_z);
            exit(main(0, core::ptr::null()))
        }
    }
}

#[cfg(part = "library")]
#[unsafe(no_mangle)]
extern "system" fn _DllMainCRTStartup() -> i32 {
    1
}

// The directory of thread-local storage, and two symbols that the compiler only needs to exist.
#[cfg(part = "common")]
core::arch::global_asm!(
    r#".section .drectve,"yn"; .ascii " /DEFAULTLIB:ucrt /DEFAULTLIB:vcruntime""#,
    r#".section .tls,"dw"; _tls_start: .byte 0"#,
    r#".section .tls$ZZZ,"dw"; _tls_end: .byte 0"#,
    r#".section .CRT$XLA,"dr"; .p2align 3; __xl_a: .quad 0"#,
    r#".section .CRT$XLZ,"dr"; .p2align 3; .quad 0"#,
    r#".section .rdata,"dr"; .p2align 3; .globl _tls_used"#,
    "_tls_used: .quad _tls_start, _tls_end, _tls_index, __xl_a + 8; .long 0, 0",
    r#".globl "??_7type_info@@6B@"; "??_7type_info@@6B@": .quad 0"#,
    ".data; .p2align 2; .globl _tls_index, _fltused; _tls_index: .long 0; _fltused: .long 0",
);

// Touches each page of a large frame, from the top, so that the stack grows. Wine's own does nothing.
#[cfg(part = "common")]
core::arch::global_asm!(
    ".text; .globl __chkstk; __chkstk: xor r10d, r10d",
    "2: add r10, 4096; cmp r10, rax; cmova r10, rax; mov r11, rsp; sub r11, r10; test [r11], al",
    "cmp r10, rax; jb 2b; ret",
);
