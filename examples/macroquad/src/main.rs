//! Run it, then `sideline attach --window` in its folder, and try `:tweak gravity`.

use macroquad::prelude::*;
use sideline::{Drawing, Figure};
use sideline_macroquad_example::Game;

#[macroquad::main("Sideline in macroquad")]
async fn main() -> std::io::Result<()> {
    let mut game = Game::default();
    let mut console = sideline::console!(Game, prelude = sideline_macroquad_example::prelude);
    console.allow_attaching()?;
    loop {
        let dt = get_frame_time().min(0.05);
        game.update(dt, vec2(screen_width(), screen_height()));
        console.update(&mut game, dt);

        clear_background(game.background);
        for ball in &game.balls {
            draw_circle(ball.position.x, ball.position.y, ball.radius, ball.color);
        }
        console.draw().drain().into_iter().for_each(paint);
        next_frame().await;
    }
}

fn paint(Drawing { figure, color, .. }: Drawing) {
    const THICKNESS: f32 = 2.0;
    let color = Color::new(color.r, color.g, color.b, color.a);
    match figure {
        Figure::Line { from, to } => draw_line(from.x, from.y, to.x, to.y, THICKNESS, color),
        Figure::Arrow { from, to } => {
            draw_line(from.x, from.y, to.x, to.y, THICKNESS, color);
            draw_circle(to.x, to.y, THICKNESS * 2.5, color);
        }
        Figure::Circle { center, radius } => {
            draw_circle_lines(center.x, center.y, radius, THICKNESS, color);
        }
        Figure::Box { center, size } => {
            let corner = center - size / 2.0;
            draw_rectangle_lines(corner.x, corner.y, size.x, size.y, THICKNESS, color);
        }
        Figure::Text { center, text } => {
            let width = measure_text(&text, None, 24, 1.0).width;
            draw_text(&text, center.x - width / 2.0, center.y + 6.0, 24.0, color);
        }
        _ => {}
    }
}
