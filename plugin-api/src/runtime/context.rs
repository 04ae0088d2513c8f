use std::any::Any;

use super::Flow;
use super::literal::{Value, Width};
use crate::{DebugDraw, Resources};

/// Raised whenever [`Entry`], [`Body`] or the templates change what they expect of each other.
pub const API_STAMP: u64 = u64::from_be_bytes(*b"sidelin\x01");

/// How long a typed line's drawings stay: one frame would be too short to see.
const TYPED_DRAWING_SECONDS: f32 = 10.0;

/// The one symbol that a line's library exports.
#[repr(C)]
pub struct Entry {
    /// First, so that it can be read whatever the rest has become.
    pub stamp: u64,
    /// A [`Body`]. The downcast proves that it was compiled for the game's own state type.
    pub body: &'static (dyn Any + Sync),
}

/// A compiled line.
pub type Body<State> = fn(&mut State, &mut Context) -> Flow;

/// What a line reaches besides the game's state.
#[derive(Default)]
pub struct Context {
    /// `resources` at the prompt.
    pub resources: Resources,
    /// `draw` at the prompt.
    pub draw: DebugDraw,
    /// Which of the line's statements is running, to place a panic that comes from the game's code.
    pub statement: usize,
    /// The values of the line's parameters.
    pub literals: Vec<Value>,
    /// The types of those that it has taken.
    pub widths: Vec<Width>,
}

impl Context {
    /// Lets a frame's time pass.
    pub fn advance(&mut self, dt: f32) {
        self.draw.advance(dt);
    }

    /// Call before a typed line runs.
    pub fn begin_line(&mut self, literals: &[Value]) {
        self.statement = 0;
        literals.clone_into(&mut self.literals);
        self.widths.clear();
        self.draw.set_default_seconds(TYPED_DRAWING_SECONDS);
    }

    /// Call after a typed line has run, however it ended.
    pub fn end_line(&mut self) {
        self.draw.set_default_seconds(0.0);
    }
}
