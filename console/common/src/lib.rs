//! The code that Sideline's runtime and compiler share. Games use the crate `sideline`; this one
//! can change in any release.
//!
//! The runtime and the compiler do not depend on each other. They exchange the plain values in
//! `messages`, by direct calls within one process or through a `channel` between two.

#![expect(missing_docs, reason = "only Sideline's own crates use it")]

// Layers, lowest first: status, text, system, messages, channel, image.
pub mod status;
pub mod text;

#[cfg(feature = "messages")]
pub mod channel;
#[cfg(feature = "messages")]
pub mod image;
#[cfg(feature = "messages")]
pub mod messages;
#[cfg(feature = "messages")]
pub mod system;
