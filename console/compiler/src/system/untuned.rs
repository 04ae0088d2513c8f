//! Provides stubs for the tuning that is done only on Linux. Elsewhere the system schedules the
//! tools as it likes.

use std::path::PathBuf;
use std::thread::JoinHandle;

pub struct Cores;

impl Cores {
    pub fn new() -> Self {
        Self
    }

    pub fn avoid(&self, _core: usize, _thread: &JoinHandle<()>) {}
}

pub fn bring_along(_process: u32) {}

pub fn stop_preempting(_process: u32) {}

pub fn lower_own_priority() {}

pub fn is_at_rest(_process: u32) -> bool {
    true
}

pub fn set_paused(_process: u32, _is_paused: bool) {}

pub fn make_expendable(_process: u32) {}

pub fn loaded_libraries(_process: u32) -> Vec<PathBuf> {
    Vec::new()
}
