//! The game's state and rules. They are in a library so that typed lines can be compiled against them.

/// Each public field is a name at the prompt.
#[derive(Debug, Default, {{derives}}::Expose)]
pub struct Game {
    pub score: u32,
    /// How long the game has run, in seconds.
    pub time: f64,
}

impl Game {
    pub fn update(&mut self, dt: f32) {
        self.time += f64::from(dt);
    }
}
