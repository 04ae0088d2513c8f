//! Records what each line changes in the game, so that it can be taken back and done again.

// Layers, lowest first: path, change, align, diff, locate, remote, recorder, history.
mod align;
mod change;
mod diff;
mod history;
mod locate;
mod path;
mod recorder;
mod remote;

pub use self::change::Direction;
pub use self::history::{History, Tuning};
pub use self::recorder::Recorder;
