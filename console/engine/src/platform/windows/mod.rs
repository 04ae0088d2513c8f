pub mod files;
pub mod library;
pub mod lifeline;
pub mod socket;
pub mod stdio;
pub mod threads;
