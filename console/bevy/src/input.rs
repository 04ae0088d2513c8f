//! Hides presses from the game while they are meant for the console. Releases always get through.

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput, NativeKey, NativeKeyCode};
use bevy::input::mouse::{AccumulatedMouseScroll, MouseButtonInput, MouseWheel};
use bevy::prelude::*;

/// Whether the console had the keyboard and the pointer when it was last drawn.
#[derive(Resource, Default)]
pub struct Claim {
    pub keyboard: bool,
    pub pointer: bool,
}

/// Hides clicks from the game. egui still sees them, because it reads different messages.
pub fn hold_back_clicks(claim: Res<Claim>, mut clicks: MessageMutator<MouseButtonInput>) {
    for click in clicks.read().filter(|_| claim.keyboard || claim.pointer) {
        click.state = ButtonState::Released;
    }
}

/// Hides key presses and wheel movement once egui has read them. A message cannot be removed, so it
/// is changed into one that has no effect.
pub fn hold_back_keys(
    claim: Res<Claim>,
    (mut keys, mut turns): (MessageMutator<KeyboardInput>, MessageMutator<MouseWheel>),
    (mut codes, mut meanings): (ResMut<ButtonInput<KeyCode>>, ResMut<ButtonInput<Key>>),
    mut scrolled: ResMut<AccumulatedMouseScroll>,
) {
    for key in keys.read().filter(|key| claim.keyboard && key.state.is_pressed()) {
        if codes.just_pressed(key.key_code) {
            codes.reset(key.key_code);
        }
        if meanings.just_pressed(key.logical_key.clone()) {
            meanings.reset(key.logical_key.clone());
        }
        key.key_code = KeyCode::Unidentified(NativeKeyCode::Unidentified);
        key.logical_key = Key::Unidentified(NativeKey::Unidentified);
        (key.state, key.text) = (ButtonState::Released, None);
    }
    for turn in turns.read().filter(|_| claim.pointer) {
        (turn.x, turn.y, scrolled.delta) = (0.0, 0.0, Vec2::ZERO);
    }
}

#[cfg(test)]
mod tests {
    use bevy::input::{InputPlugin, InputSystems};

    use super::*;

    #[test]
    fn a_press_is_held_back_and_a_release_is_not() {
        let mut app = App::new();
        app.add_plugins(InputPlugin).init_resource::<Claim>();
        app.add_systems(PreUpdate, hold_back_keys.after(InputSystems));
        let mut is_down_after = |state, keyboard| {
            let (key_code, logical_key, window) = (KeyCode::Space, Key::Space, Entity::PLACEHOLDER);
            let key =
                KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window };
            app.insert_resource(Claim { keyboard, pointer: false }).world_mut().write_message(key);
            app.update();
            app.world().resource::<ButtonInput<KeyCode>>().pressed(key_code)
        };
        assert!(!is_down_after(ButtonState::Pressed, true));
        assert!(is_down_after(ButtonState::Pressed, false));
        assert!(!is_down_after(ButtonState::Released, true));
    }

    #[test]
    fn a_click_on_the_console_is_held_back() {
        for pointer in [true, false] {
            let mut app = App::new();
            app.add_plugins(InputPlugin).insert_resource(Claim { keyboard: false, pointer });
            app.add_systems(PreUpdate, hold_back_clicks.before(InputSystems));
            let (button, state) = (MouseButton::Left, ButtonState::Pressed);
            app.world_mut().write_message(MouseButtonInput {
                button,
                state,
                window: Entity::PLACEHOLDER,
            });
            app.update();
            assert_eq!(
                app.world().resource::<ButtonInput<MouseButton>>().pressed(button),
                !pointer
            );
        }
    }
}
