//! What differs between operating systems.

mod files;
mod lifeline;
mod stdio;

pub use files::{create_private_folder, is_private};
pub use lifeline::Lifeline;
pub use stdio::take_standard_streams;
