pub mod library;
pub mod stdio;
pub mod threads;
