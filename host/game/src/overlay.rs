//! The game's own debug drawings.

use sideline_api::glam::Vec2;
use sideline_api::{Color, DebugDraw};

use crate::Scene;

const BOUNDS: &str = "bounds";
const VELOCITIES: &str = "velocities";
const PATHS: &str = "paths";

/// The debug draw channels that the game draws on.
pub const CHANNELS: [&str; 3] = [BOUNDS, VELOCITIES, PATHS];

pub fn draw(scene: &Scene, draw: &mut DebugDraw) {
    let [bounds, velocities, paths] = CHANNELS.map(|channel| draw.is_shown(channel));
    for object in scene {
        let at = object.position;
        if bounds {
            draw.rect(at, Vec2::splat(object.radius * 2.0)).color(Color::GREEN).channel(BOUNDS);
        }
        if velocities && object.velocity != Vec2::ZERO {
            draw.arrow(at, at + object.velocity).color(Color::CYAN).channel(VELOCITIES);
        }
        if paths {
            if let Some(heading) = &object.heading {
                draw.arrow(at, heading.value).color(Color::ORANGE).channel(PATHS);
            }
            for (&from, &to) in object.path.iter().zip(object.path.iter().cycle().skip(1)) {
                draw.line(from, to).color(Color::ORANGE).channel(PATHS);
                draw.circle(from, 0.08).color(Color::ORANGE).channel(PATHS);
            }
        }
    }
}
