//! The limits on the time and the stack that loaded code may use.
//!
//! Each file uses only those before it: `frame_time`, `stack`, `watch`.

pub mod frame_time;
pub mod stack;
pub mod watch;
