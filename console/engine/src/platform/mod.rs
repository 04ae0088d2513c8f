//! All that differs between operating systems. The rest of the engine has no `cfg` for them.

#[cfg_attr(all(windows, target_arch = "aarch64"), path = "same_stack.rs")]
mod own_stack;
#[cfg(not(target_os = "linux"))]
mod untuned;

#[cfg(unix)]
#[path = "unix/mod.rs"]
mod system;
#[cfg(windows)]
#[path = "windows/mod.rs"]
mod system;
#[cfg(not(any(unix, windows)))]
compile_error!("the console needs Linux, macOS or Windows; turn off the feature `console` here");

pub use own_stack::OwnStack;
pub use system::files::{create_private_folder, is_private, sockets_folder};
pub use system::library::{IMPORT_LIBRARY_ENDING, LOAD_ADVICE, file_at, open_library};
pub use system::lifeline::Lifeline;
pub use system::socket::{Listener, Stream, connect, hang_up};
pub use system::stdio::take_standard_streams;
pub use system::threads::{return_addresses, stack_bounds};
#[cfg(target_os = "linux")]
pub use system::{
    resources::{count_mapped, loaded_libraries, make_expendable, mappings},
    scheduling::{Cores, bring_along, is_at_rest, lower_priority, set_paused},
};
#[cfg(not(target_os = "linux"))]
pub use untuned::{
    Cores, bring_along, count_mapped, is_at_rest, loaded_libraries, lower_priority,
    make_expendable, mappings, set_paused,
};

/// Whether a library can take its symbols from the executable.
pub const CAN_LINK_THIN: bool = cfg!(target_os = "linux");

/// Whether the code that this thread was started with lies in a library whose name has this part.
pub fn was_started_by(library_name_part: &str) -> bool {
    // Two frames of the system, one of std, and then the spawned closure's own.
    const OUTERMOST: usize = 5;
    let mut files = return_addresses().into_iter().rev().take(OUTERMOST).filter_map(file_at);
    files.any(|file| file.to_string_lossy().contains(library_name_part))
}
