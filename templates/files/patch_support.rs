
// The functions of a patch read this flag, and the agent sets it when a newer patch arrives.
#[unsafe(no_mangle)]
static __sideline_is_stale: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
