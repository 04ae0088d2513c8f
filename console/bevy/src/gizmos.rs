//! Debug draw, through Bevy's gizmos.

use bevy::prelude::*;
use sideline::{Drawing, Figure};

use crate::Console;

/// The height of a label in 2D, where a unit is a pixel, and in 3D, where it is a metre.
const FLAT_TEXT: f32 = 16.0;
const DEEP_TEXT: f32 = 0.25;

pub fn draw(
    console: Option<NonSendMut<Console>>,
    cameras: Query<&GlobalTransform, With<Camera3d>>,
    mut gizmos: Gizmos,
) {
    let Some(mut console) = console else { return };
    let eye = cameras.iter().next().map(GlobalTransform::rotation);
    // Convert through an array, because Bevy may use a different version of glam.
    let at = |point: sideline::glam::Vec3| Vec3::from(point.to_array());
    for Drawing { figure, color, .. } in console.draw().drain() {
        let color = Color::srgba(color.r, color.g, color.b, color.a);
        match figure {
            Figure::Line { from, to } => gizmos.line(at(from), at(to), color),
            Figure::Arrow { from, to } => _ = gizmos.arrow(at(from), at(to), color),
            Figure::Circle { center, radius } if eye.is_some() => {
                _ = gizmos.sphere(at(center), radius, color)
            }
            Figure::Circle { center, radius } => _ = gizmos.circle(at(center), radius, color),
            Figure::Box { center, size } => {
                gizmos.cube(Transform::from_translation(at(center)).with_scale(at(size)), color);
            }
            Figure::Text { center, text } => {
                let place = Isometry3d::new(at(center), eye.unwrap_or_default());
                gizmos.text(place, &text, eye.map_or(FLAT_TEXT, |_| DEEP_TEXT), Vec2::ZERO, color);
            }
            _ => {}
        }
    }
}
