//! One task and the things that it waits for. This layer does not know the scheduler.
//!
//! Each file uses only those before it: `lease`, `actor`, `job`, `plan`, `slot`, `state`, `replay`,
//! `raw`, `locks`, `prefetch`.

pub mod actor;
pub mod job;
pub mod lease;
pub mod locks;
pub mod plan;
pub mod prefetch;
pub mod raw;
pub mod replay;
pub mod slot;
pub mod state;
