//! Decides whether the game may go on: `:freeze`, `:step` and `:play`.

use std::sync::mpsc::{self, Receiver, Sender};

/// The limit of one `:step`, which is more than four hours at 60 frames a second.
const MOST_FRAMES: u32 = 1_000_000;

pub enum Playback {
    Playing,
    Frozen,
    /// This many more frames are to pass. Dropping the sender answers the `:step`.
    Stepping(u32, #[expect(dead_code, reason = "it is only dropped")] Sender<()>),
}

impl Playback {
    /// Starts a `:step`. The receiver is disconnected when its frames have passed.
    pub fn step(&mut self, arguments: &str) -> Result<Receiver<()>, String> {
        let frames = if arguments.is_empty() { Some(1) } else { arguments.parse().ok() };
        let frames = frames.filter(|frames| *frames <= MOST_FRAMES);
        let frames =
            frames.ok_or(format!("write `:step` or `:step FRAMES`, up to {MOST_FRAMES}"))?;
        let (running, done) = mpsc::channel();
        *self = if frames == 0 { Self::Frozen } else { Self::Stepping(frames, running) };
        Ok(done)
    }

    /// Counts a frame that has passed.
    pub fn end_frame(&mut self) {
        match self {
            Self::Stepping(1, _) => *self = Self::Frozen,
            Self::Stepping(frames, _) => *frames -= 1,
            Self::Playing | Self::Frozen => {}
        }
    }

    pub fn cancel_step(&mut self) {
        if matches!(self, Self::Stepping(..)) {
            *self = Self::Frozen;
        }
    }

    pub fn is_frozen(&self) -> bool {
        matches!(self, Self::Frozen)
    }
}
