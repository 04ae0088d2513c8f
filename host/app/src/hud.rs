use eframe::egui::{Align2, Color32, FontId, Painter, Rect, vec2};
use sideline_demo_game::Game;

use crate::controls;

pub fn paint(painter: &Painter, area: Rect, game: &Game, is_typing: bool) {
    if game.host.is_loading {
        return loading_screen(painter, area, game);
    }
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
    let hint = match (is_typing, game.host.lets_the_player_walk()) {
        (true, _) => "Click the yard or press Esc to play",
        (false, true) => controls::HINT,
        (false, false) => "Choose in the panel, or press its keys",
    };
    painter.text(
        area.right_top(),
        Align2::RIGHT_TOP,
        hint,
        FontId::proportional(13.0),
        Color32::from_gray(170),
    );
}

fn loading_screen(painter: &Painter, area: Rect, game: &Game) {
    let (text, font) = (format!("Loading the {}", game.host.level), FontId::proportional(22.0));
    let mut bar = Rect::from_center_size(area.center() + vec2(0.0, 32.0), vec2(240.0, 6.0));
    painter.rect_filled(area, 0.0, Color32::BLACK);
    painter.text(area.center(), Align2::CENTER_CENTER, text, font, Color32::WHITE);
    painter.rect_filled(bar, 3.0, Color32::DARK_GRAY);
    bar.set_width(bar.width() * game.tiles.progress());
    painter.rect_filled(bar, 3.0, Color32::WHITE);
}
