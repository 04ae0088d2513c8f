//! What `sideline run` links into a game: Sideline's runtime, driven from the frame points. Only the
//! `main` that the mirror generates uses this crate, and it can change in any release.

// Layers, lowest first: faults, probes, switches, supervisor, editor, playback, overlay, console, entry.
mod console;
mod editor;
mod entry;
mod faults;
mod overlay;
mod playback;
mod probes;
mod supervisor;
mod switches;

pub use entry::{is_supervised, log, run};
