use eframe::egui::{Key, Response};
use glam::Vec2;
use sideline_demo_game::Input;

use crate::camera::Camera;

pub const HINT: &str = "WASD walks · the mouse aims · click or Space fires · E acts · Q looks";

/// `yard` is the part of the window that the console leaves free.
pub fn read(yard: &Response, camera: &Camera) -> Input {
    if yard.ctx.egui_wants_keyboard_input() {
        return Input::default();
    }
    let aim = yard
        .interact_pointer_pos()
        .or(yard.hover_pos())
        .map(|point| camera.world_from_screen(point));
    let is_clicking = yard.is_pointer_button_down_on() || yard.clicked();
    yard.ctx.input(|input| {
        let held = |letter, arrow| f32::from(input.key_down(letter) || input.key_down(arrow));
        let walk = Vec2::new(
            held(Key::D, Key::ArrowRight) - held(Key::A, Key::ArrowLeft),
            held(Key::W, Key::ArrowUp) - held(Key::S, Key::ArrowDown),
        );
        Input {
            walk,
            aim,
            act: input.key_pressed(Key::E),
            look: input.key_pressed(Key::Q),
            fire: is_clicking || input.key_down(Key::Space) || input.key_pressed(Key::Space),
        }
    })
}
