//! The types that games and front ends use. They exist whether or not the console is enabled.

pub mod completion;
pub mod description;
pub mod diagnostic;
pub mod endpoint;
pub mod freshness;
pub mod inspection;
pub mod interrupter;
pub mod logging;
pub mod options;
pub mod pin;
pub mod playback;
pub mod reply;
#[cfg(feature = "tracing")]
pub mod tracing_layer;
