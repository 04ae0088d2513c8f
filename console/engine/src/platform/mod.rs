//! What differs between operating systems.

mod files;
mod lifeline;
mod resources;
mod scheduling;
mod stdio;
mod threads;

pub use files::{create_private_folder, is_private};
pub use lifeline::Lifeline;
pub use resources::{count_mapped, make_expendable, mappings};
pub use scheduling::{Cores, bring_along, lower_priority};
pub use stdio::take_standard_streams;
pub use threads::{stack_bounds, was_started_by};
