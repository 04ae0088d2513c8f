//! Turns the game into egui's shapes.

mod brush;
mod objects;

use eframe::egui::{Painter, Rect, Shape};
use glam::{Vec2, vec2};
use sideline::{Color, Drawing, Figure};
use sideline_demo_game::{BLAST_SECONDS, Blast, Game, Kind, Tile, YARD};

use self::brush::Brush;
use crate::camera::Camera;

pub fn world(
    painter: &Painter,
    whole: Rect,
    camera: Camera,
    game: &Game,
    drawings: &[Drawing],
) -> Vec<Shape> {
    let mut brush = Brush::new(painter, camera, &game.render);
    brush.clear(whole, game.render.clear_color);
    ground(&mut brush, game.tiles.cached());

    let mut objects: Vec<_> = game.scene.iter().collect();
    objects.sort_by_key(|object| object.kind);
    for object in &objects {
        objects::paint(&mut brush, object, game.time.elapsed as f32);
    }
    game.blasts.iter().for_each(|one| blast(&mut brush, one));
    // Names that the scene generated are not worth showing, except for bombs.
    let is_named =
        |kind: Kind, name: &str| kind == Kind::Bomb || !name.starts_with(&format!("{kind:?}"));
    for object in
        objects.iter().filter(|object| game.render.labels && is_named(object.kind, &object.name))
    {
        let below = object.position - Vec2::Y * (object.radius + 0.22);
        brush.text(below, &object.name, Color::WHITE.with_alpha(0.9));
    }

    brush.stop_lighting();
    for object in &objects {
        let above = object.position + Vec2::Y * (object.radius + 0.35);
        object.speech.iter().for_each(|speech| brush.bubble(above, &speech.value));
    }
    drawings.iter().for_each(|one| drawing(&mut brush, one));
    brush.finish()
}

fn ground(brush: &mut Brush<'_>, tiles: &[Tile]) {
    brush.squares(tiles.iter().map(|tile| (tile.center, tile.color)), Tile::SIZE);
    for tuft in tiles.iter().filter_map(|tile| tile.tuft) {
        for blade in [vec2(-0.06, 0.1), vec2(0.0, 0.14), vec2(0.06, 0.1)] {
            brush.line(tuft + Vec2::X * blade.x * 0.4, tuft + blade, 0.025, Color::hex(0x5c9a66));
        }
    }
    let corners = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
    brush.outline(&corners.map(|corner| corner * (YARD + 0.06)), 0.14, Color::hex(0x5d6775));
}

fn blast(brush: &mut Brush<'_>, blast: &Blast) {
    let progress = blast.age / BLAST_SECONDS;
    let radius = blast.radius * (1.0 - (1.0 - progress).powi(3));
    brush.disc(blast.center, radius, Color::hex(0xff8a3c).with_alpha(0.7 * (1.0 - progress)));
    brush.disc(blast.center, radius * 0.6, Color::hex(0xfff0b0).with_alpha(1.0 - progress));
}

fn drawing(brush: &mut Brush<'_>, drawing: &Drawing) {
    let (color, width) = (drawing.color, 1.75 / brush.points_per_metre());
    match &drawing.figure {
        Figure::Line { from, to } => brush.line(from.truncate(), to.truncate(), width, color),
        Figure::Arrow { from, to } => {
            let (from, to) = (from.truncate(), to.truncate());
            let back = (from - to).clamp_length_max(width * 6.0);
            for end in [from, to + back + back.perp() * 0.5, to + back - back.perp() * 0.5] {
                brush.line(to, end, width, color);
            }
        }
        Figure::Circle { center, radius } => brush.ring(center.truncate(), *radius, width, color),
        Figure::Box { center, size } => {
            let corners = [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)];
            brush.outline(
                &corners.map(|corner| center.truncate() + corner * size.truncate()),
                width,
                color,
            );
        }
        Figure::Text { center, text } => brush.text(center.truncate(), text, color),
        _ => {}
    }
}
