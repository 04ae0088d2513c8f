//! Inspects processes and tunes their scheduling on Linux.

mod resources;
mod scheduling;

pub use resources::*;
pub use scheduling::*;
