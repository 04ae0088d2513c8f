//! The messages by which the console appears in the window of a game under `sideline run`. The game
//! sends its input, and the command sends a picture. Positions and sizes are in physical pixels.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Input {
    Window {
        size: [u32; 2],
        scale: f32,
    },
    /// `name` is the engine's own. The modifiers are Ctrl, Alt and Shift.
    Key {
        name: String,
        is_pressed: bool,
        modifiers: [bool; 3],
    },
    Text(String),
    Pointer([f32; 2]),
    Button {
        position: [f32; 2],
        is_primary: bool,
        is_pressed: bool,
    },
    /// The distance, in lines of text.
    Wheel([f32; 2]),
}

impl Input {
    pub fn may_open_console(&self) -> bool {
        match self {
            Self::Key { name, is_pressed, .. } => *is_pressed && name == "F1",
            Self::Text(text) => text == "`",
            _ => false,
        }
    }
}

/// The rows of the picture that have changed.
#[derive(Default, Serialize, Deserialize)]
pub struct Update {
    pub size: [u32; 2],
    pub first_row: u32,
    /// Whole rows, as sRGB with straight alpha. They follow the message as plain bytes.
    #[serde(skip)]
    pub pixels: Vec<u8>,
    pub is_visible: bool,
    pub has_focus: bool,
    /// How many of this game's inputs the picture reflects.
    pub inputs_seen: u64,
}
