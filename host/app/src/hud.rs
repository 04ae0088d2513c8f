use eframe::egui::{Align2, Color32, FontId, Painter, Rect, vec2};
use sideline_demo_game::Game;

use crate::controls;

pub fn paint(painter: &Painter, area: Rect, game: &Game, is_typing: bool) {
    let area = area.shrink2(vec2(14.0, 8.0));
    let clock = match (game.time.paused, game.time.scale) {
        (true, _) => "     Paused".into(),
        (false, 1.0) => String::new(),
        (false, scale) => format!("     Time ×{scale}"),
    };
    let status =
        format!("Score {}     Rockets {}{clock}", game.score, game.inventory.launcher.ammo);
    painter.text(
        area.left_top(),
        Align2::LEFT_TOP,
        status,
        FontId::proportional(16.0),
        Color32::WHITE,
    );
    let hint = if is_typing { "Click the yard or press Esc to play" } else { controls::HINT };
    painter.text(
        area.right_top(),
        Align2::RIGHT_TOP,
        hint,
        FontId::proportional(13.0),
        Color32::from_gray(170),
    );
}
