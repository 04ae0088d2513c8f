use eframe::egui::{Pos2, Rect, vec2};
use glam::Vec2;
use sideline_demo_game::{Game, YARD};

/// Room around the yard, in metres.
const BORDER: Vec2 = Vec2::new(0.5, 0.6);

/// Maps between positions in the world and positions on the screen.
#[derive(Clone, Copy)]
pub struct Camera {
    screen_center: Pos2,
    world_center: Vec2,
    pub points_per_metre: f32,
}

impl Camera {
    pub fn new(game: &Game, area: Rect) -> Self {
        let zoom = if game.render.zoom.is_nan() { 1.0 } else { game.render.zoom.clamp(0.05, 20.0) };
        let half_area = Vec2::new(area.width(), area.height()).max(Vec2::ONE) / 2.0;
        let points_per_metre = (half_area / (YARD + BORDER)).min_element() * zoom;
        let slack = (YARD + BORDER - half_area / points_per_metre).max(Vec2::ZERO);
        let player = game.scene.get("player").map_or(Vec2::ZERO, |player| player.position);
        Self {
            screen_center: area.center(),
            world_center: player.max(-slack).min(slack),
            points_per_metre,
        }
    }

    pub fn screen_from_world(&self, point: Vec2) -> Pos2 {
        let offset = (point - self.world_center) * self.points_per_metre;
        self.screen_center + vec2(offset.x, -offset.y)
    }

    pub fn world_from_screen(&self, point: Pos2) -> Vec2 {
        let offset = (point - self.screen_center) / self.points_per_metre;
        self.world_center + Vec2::new(offset.x, -offset.y)
    }
}
