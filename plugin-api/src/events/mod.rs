//! Events, which are queued, and hooks, which are called at once.
//!
//! Each file uses only those before it: `pattern`, `event`, `subscribers`, `hub`, `handle`.

pub mod event;
pub mod handle;
pub mod hub;
pub mod pattern;
pub mod subscribers;
