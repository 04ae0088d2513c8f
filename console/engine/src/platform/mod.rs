//! What differs between operating systems.

mod files;
mod lifeline;
mod resources;
mod stdio;
mod threads;

pub use files::{create_private_folder, is_private};
pub use lifeline::Lifeline;
pub use resources::{lower_priority, make_expendable, mappings};
pub use stdio::take_standard_streams;
pub use threads::{stack_bounds, was_started_by};
