//! Balls that bounce in a window.

use macroquad::prelude::*;

/// What every line imports: macroquad's own `Vec2` and `Color`, in place of Sideline's.
pub mod prelude {
    pub use macroquad::prelude::*;

    pub use crate::Ball;
}

/// The game's state. Each public field is a name at the prompt.
#[derive(sideline::Expose)]
pub struct Game {
    /// They bounce off the window's edges.
    pub balls: Vec<Ball>,
    /// In pixels a second, each second.
    pub gravity: Vec2,
    /// What is behind the balls.
    pub background: Color,
}

/// Measured in pixels.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Ball {
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub color: Color,
}

impl Default for Game {
    fn default() -> Self {
        let ball = |(color, number): (Color, u8)| Ball {
            position: vec2(150.0, 60.0) * f32::from(number),
            velocity: vec2(200.0 - 90.0 * f32::from(number), 0.0),
            radius: 24.0,
            color,
        };
        let balls = [ORANGE, SKYBLUE, LIME, PINK].into_iter().zip(1..).map(ball).collect();
        Self { balls, gravity: vec2(0.0, 400.0), background: Color::from_hex(0x1b2430) }
    }
}

impl Game {
    /// Advances the balls by `dt` seconds, in a room of the given size.
    pub fn update(&mut self, dt: f32, room: Vec2) {
        for ball in &mut self.balls {
            let free = ball.position + ball.velocity * dt;
            ball.position = free.min(room - ball.radius).max(Vec2::splat(ball.radius));
            let bounces = ball.position.cmpne(free);
            ball.velocity =
                Vec2::select(bounces, -ball.velocity, ball.velocity + self.gravity * dt);
        }
    }
}
