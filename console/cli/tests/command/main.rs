//! The command and the projects that it serves, in folders of their own, built by the real cargo.

mod attaching;
#[cfg(unix)]
mod clients;
mod doctor;
#[cfg(target_os = "linux")]
mod installing;
#[cfg(target_os = "linux")]
mod setups;
mod user;
#[cfg(target_os = "linux")]
mod windows;
