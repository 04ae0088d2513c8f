//! What `sideline run` links into a game: Sideline's runtime, driven from the frame points. Only the
//! `main` that the mirror generates uses this crate, and it can change in any release.

// Layers, lowest first: supervisor, playback, overlay, console, entry.
mod console;
mod entry;
mod overlay;
mod playback;
mod supervisor;

pub use entry::{is_supervised, log, run};
