
// The functions of a patch read these flags, and the agent sets them when a newer patch arrives.
#[unsafe(no_mangle)]
static mut __sideline_is_stale: [bool; {{flags}}] = [false; {{flags}}];
