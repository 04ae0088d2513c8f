//! How each kind of object looks.

use glam::{Vec2, vec2};
use sideline::Color;
use sideline_demo_game::{Kind, Object};

use super::brush::Brush;

const SHADOW: Color = Color::BLACK.with_alpha(0.25);
const STEEL: Color = Color::hex(0xd5dbe3);
const SKIN: Color = Color::hex(0xf3d2b0);
const FLAME: Color = Color::hex(0xffb43c);

pub fn paint(brush: &mut Brush<'_>, object: &Object, seconds: f32) {
    let (center, size, color) = (object.position, object.radius, object.color);
    // The unit is the object's radius, and `x` points in the direction that it faces.
    let at = |x: f32, y: f32| center + Vec2::from_angle(object.rotation).rotate(vec2(x, y)) * size;
    let slab = |x: f32, y: f32| [at(-x, -y), at(x, -y), at(x, y), at(-x, y)];
    let shadow_offset = vec2(0.06, -0.08);
    match object.kind {
        Kind::Gate => {
            brush.polygon(&slab(0.22, 1.0), shade(color, 0.7));
            for y in [-0.6, -0.3, 0.0, 0.3, 0.6] {
                brush.line(at(-0.2, y), at(0.2, y), size * 0.2, color);
            }
            for y in [-1.0, 1.0] {
                brush.disc(at(0.0, y), size * 0.28, Color::hex(0x8b95a5));
            }
        }
        Kind::Coin => {
            brush.disc(center, size * (1.6 + 0.2 * (seconds * 4.0).sin()), color.with_alpha(0.15));
            brush.disc(center, size, shade(color, 0.8));
            brush.disc(center, size * 0.72, color);
        }
        Kind::Crate => {
            brush.polygon(&slab(0.9, 0.9).map(|corner| corner + shadow_offset), SHADOW);
            brush.polygon(&slab(0.9, 0.9), color);
            brush.outline(&slab(0.8, 0.8), size * 0.2, shade(color, 0.7));
            for y in [-0.8, 0.8] {
                brush.line(at(-0.8, y), at(0.8, -y), size * 0.16, shade(color, 0.7));
            }
        }
        Kind::Bomb => {
            let blinks = object.fuse.is_some() && (seconds * 8.0).fract() < 0.5;
            brush.disc(center + shadow_offset, size, SHADOW);
            brush.line(at(0.0, 1.0), at(0.25, 1.6), size * 0.14, Color::hex(0xe8d9b5));
            brush.line(at(0.0, 0.7), at(0.0, 1.2), size * 0.5, Color::hex(0x9aa3b0));
            brush.disc(center, size, if blinks { Color::hex(0xe5533d) } else { color });
            brush.disc(
                center + vec2(-0.35, 0.35) * size,
                size * 0.22,
                Color::WHITE.with_alpha(0.4),
            );
            if object.fuse.is_some() {
                brush.disc(at(0.25, 1.6), size * 0.3, FLAME);
            }
        }
        Kind::Player | Kind::Guard | Kind::Villager | Kind::Ogre => {
            brush.disc(center + shadow_offset, size, SHADOW);
            if object.kind == Kind::Guard {
                brush.polygon(
                    &[center, at(4.0, -1.6), at(4.3, 0.0), at(4.0, 1.6)],
                    FLAME.with_alpha(0.14),
                );
            }
            for y in [-0.75, 0.75] {
                brush.disc(at(0.7, y), size * 0.28, SKIN);
            }
            brush.disc(center, size, color);
            if object.kind == Kind::Player {
                brush.line(at(-0.5, -0.7), at(1.7, -0.7), size * 0.45, STEEL);
            }
            brush.disc(at(0.12, 0.0), size * 0.56, SKIN);
            brush.disc(at(-0.1, 0.0), size * 0.54, shade(color, 0.5));
        }
        Kind::Drone => {
            brush.disc(center + shadow_offset * 3.0, size * 0.8, SHADOW);
            for rotor in slab(0.75, 0.75) {
                brush.line(center, rotor, size * 0.2, STEEL);
                brush.disc(rotor, size * 0.45, STEEL.with_alpha(0.45));
            }
            brush.disc(center, size * 0.6, color);
        }
        Kind::Turret => {
            brush.disc(center + shadow_offset, size, SHADOW);
            brush.disc(center, size, shade(color, 0.6));
            brush.line(center, at(1.5, 0.0), size * 0.4, STEEL);
            brush.disc(center, size * 0.68, color);
            brush.disc(center, size * 0.25, Color::hex(0xe5533d));
        }
        Kind::Bolt => {
            brush.line(at(-4.0, 0.0), center, size * 1.2, color.with_alpha(0.35));
            brush.disc(center, size, color);
        }
        Kind::Rocket => {
            brush.polygon(&[at(-1.0, 0.8), at(-6.0, 0.0), at(-1.0, -0.8)], FLAME.with_alpha(0.8));
            brush.polygon(
                &[at(-1.4, -0.7), at(1.0, -0.7), at(2.0, 0.0), at(1.0, 0.7), at(-1.4, 0.7)],
                color,
            );
        }
    }
}

fn shade(color: Color, light: f32) -> Color {
    Color { r: color.r * light, g: color.g * light, b: color.b * light, a: color.a }
}
