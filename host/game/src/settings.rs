//! The plain values that a line reads and tweaks.

use sideline_api::Color;

/// How the yard is drawn.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Render {
    /// Multiplies the light.
    pub exposure: f32,
    /// What lies behind the ground.
    pub clear_color: Color,
    /// At 1 the whole yard fits. Closer in, the camera follows the player.
    pub zoom: f32,
    /// Draws outlines only.
    pub wireframe: bool,
    /// Writes names under people and bombs.
    pub labels: bool,
}

impl Default for Render {
    fn default() -> Self {
        let clear_color = Color::hex(0x141c26);
        Self { exposure: 1.0, clear_color, zoom: 1.0, wireframe: false, labels: true }
    }
}

/// The game's clock.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Time {
    /// Stops the game. The console keeps working.
    pub paused: bool,
    /// Seconds of game time in each real second.
    pub scale: f32,
    /// Seconds of game time so far.
    pub elapsed: f64,
}

impl Default for Time {
    fn default() -> Self {
        Self { paused: false, scale: 1.0, elapsed: 0.0 }
    }
}

impl Time {
    pub(crate) fn advance(&mut self, real_dt: f32) -> f32 {
        // In a longer step, things would pass through each other.
        const LONGEST_STEP: f32 = 0.25;
        let dt = real_dt * self.scale;
        let dt = if self.paused || dt.is_nan() { 0.0 } else { dt.clamp(0.0, LONGEST_STEP) };
        self.elapsed += f64::from(dt);
        dt
    }
}

/// Statistics about the last frame. The window fills in those that only it knows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Perf {
    /// Frames so far.
    pub frames: u64,
    /// Frames a second, smoothed.
    pub fps: f32,
    /// Milliseconds spent on playing and painting.
    pub frame_ms: f32,
    /// Objects in the scene.
    pub objects: usize,
    /// Pairs of objects that were tested for contact.
    pub collision_checks: usize,
    /// Tiles that were missing from the cache and were generated.
    pub tiles_built: usize,
    /// Shapes handed to the renderer.
    pub shapes: usize,
}
