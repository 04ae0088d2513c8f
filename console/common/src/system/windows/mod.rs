//! The Windows implementation of private folders and local sockets.

pub mod files;
pub mod socket;
