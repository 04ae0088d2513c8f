
// The functions of a patch read these flags, and the agent sets them when a newer patch arrives.
#[unsafe(no_mangle)]
static mut __sideline_is_stale: [bool; {{flags}}] = [false; {{flags}}];

// The linker defines these two.
unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "\x01section$start$__DATA$__const")]
    static __sideline_constants: u8;
    #[cfg_attr(target_vendor = "apple", link_name = "\x01section$end$__DATA$__const")]
    static __sideline_constants_end: u8;
}

#[repr(C)]
struct Parts([*const u8; 3]);

// SAFETY: nothing reads through these addresses but the agent.
unsafe impl Sync for Parts {}

#[unsafe(no_mangle)]
static __sideline_parts: Parts = Parts([
    &raw const __sideline_constants,
    &raw const __sideline_constants_end,
    (&raw const __sideline_is_stale).cast(),
]);
