//! Lets the runtime compile for the kinds of Windows on which no code is ever loaded.

use std::ffi::c_void;

pub fn return_addresses() -> Vec<*const c_void> {
    Vec::new()
}

pub extern "C" fn probe_stack() {}
