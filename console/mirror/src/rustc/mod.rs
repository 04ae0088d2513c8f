//! Runs rustc on the mirror, in the way that cargo has asked for the original.

pub mod folder;
pub mod invocation;
pub mod macros;
pub mod messages;
pub mod waiting;
