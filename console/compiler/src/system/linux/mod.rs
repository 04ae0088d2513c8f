mod resources;
mod scheduling;

pub use resources::*;
pub use scheduling::*;
