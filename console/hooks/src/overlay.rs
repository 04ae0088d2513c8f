//! What an engine's code needs to show the console in the game's window. The console is drawn by
//! the `sideline` command, so the game only passes input on and shows a picture.

use std::ops::Range;

/// All positions and sizes are in physical pixels.
pub trait Overlay: Sync {
    /// `name` is the engine's own name for the key. The modifiers are Ctrl, Alt and Shift.
    fn key(&self, name: &str, is_pressed: bool, modifiers: [bool; 3]);
    fn text(&self, text: &str);
    fn pointer(&self, position: [f32; 2]);
    fn button(&self, is_primary: bool, is_pressed: bool);
    fn wheel(&self, lines: [f32; 2]);

    /// These return whether the game must not see that input.
    fn has_keyboard(&self) -> bool;
    fn has_pointer(&self) -> bool;

    /// Tells the window's size and scale, and calls `paint` unless there is nothing to show.
    fn show(&self, size: [u32; 2], scale: f32, paint: &mut dyn FnMut(Picture<'_>));

    /// Returns this frame's debug drawings, each with its colour.
    fn figures(&self) -> Vec<(Figure, [f32; 4])>;
}

pub struct Picture<'a> {
    pub size: [u32; 2],
    /// All rows from the top, as sRGB with straight alpha.
    pub pixels: &'a [u8],
    /// The rows that have changed since the picture was last painted.
    pub changed: Range<u32>,
}

impl Picture<'_> {
    pub fn changed_pixels(&self) -> &[u8] {
        let row = self.size[0] as usize * 4;
        &self.pixels[self.changed.start as usize * row..self.changed.end as usize * row]
    }
}

pub enum Figure {
    Line([f32; 3], [f32; 3]),
    Arrow([f32; 3], [f32; 3]),
    /// These three start with the centre.
    Circle([f32; 3], f32),
    Box([f32; 3], [f32; 3]),
    Text([f32; 3], String),
}
