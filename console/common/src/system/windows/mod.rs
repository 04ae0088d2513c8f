//! The Windows implementation of private folders, local sockets and jobs.

pub mod files;
pub mod job;
mod owners;
pub mod socket;
