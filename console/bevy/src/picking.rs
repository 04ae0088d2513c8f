//! Hides presses on the console from bevy_picking.
//!
//! bevy_picking reads `WindowEvent` messages in `First`, and egui reads the same messages in
//! `PreUpdate`. A press is therefore hidden before bevy_picking runs, and restored before egui
//! does. This avoids a dependency on bevy_picking, which a game might not use.

use bevy::ecs::message::MessageId;
use bevy::input::ButtonState;
use bevy::input::mouse::MouseButtonInput;
use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy::time::TimeSystems;
use bevy::window::WindowEvent;

use crate::input::Claim;

/// The messages of this frame that have been hidden.
#[derive(Resource, Default)]
struct Hidden(Vec<(MessageId<WindowEvent>, WindowEvent)>);

/// `egui` is the set in which egui reads its input.
pub fn add_to(app: &mut App, egui: impl SystemSet) {
    // bevy_picking's own systems come after `TimeSystems`.
    app.init_resource::<Hidden>()
        .add_systems(First, hide.before(TimeSystems))
        .add_systems(PreUpdate, put_back.before(egui));
}

fn hide(claim: Res<Claim>, mut events: MessageMutator<WindowEvent>, mut hidden: ResMut<Hidden>) {
    for (event, id) in events.read_with_id() {
        let is_the_consoles = match event {
            WindowEvent::MouseButtonInput(click) => {
                click.state.is_pressed() && (claim.pointer || claim.keyboard)
            }
            WindowEvent::TouchInput(touch) => touch.phase == TouchPhase::Started && claim.pointer,
            WindowEvent::MouseWheel(_) => claim.pointer,
            _ => false,
        };
        if is_the_consoles {
            // A message cannot be removed, so replace it with a button that bevy_picking ignores.
            let (button, state) = (MouseButton::Other(u16::MAX), ButtonState::Released);
            let nothing = MouseButtonInput { button, state, window: Entity::PLACEHOLDER };
            hidden.0.push((id, std::mem::replace(event, nothing.into())));
        }
    }
}

fn put_back(mut events: MessageMutator<WindowEvent>, mut hidden: ResMut<Hidden>) {
    let mut hidden = hidden.0.drain(..).peekable();
    for (event, id) in events.read_with_id() {
        if let Some((_, original)) = hidden.next_if(|(next, _)| *next == id) {
            *event = original;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
    struct Egui;

    #[derive(Resource, Default)]
    struct Presses(Vec<&'static str>);

    fn reader(name: &'static str) -> impl FnMut(MessageReader<WindowEvent>, ResMut<Presses>) {
        move |mut events, mut presses| {
            for event in events.read() {
                if matches!(event, WindowEvent::MouseButtonInput(it) if it.state.is_pressed()) {
                    presses.0.push(name);
                }
            }
        }
    }

    #[test]
    fn a_press_on_the_console_reaches_egui_alone() {
        for (pointer, expected) in [(true, &["egui"][..]), (false, &["picking", "egui"])] {
            let mut app = App::new();
            app.add_plugins(MinimalPlugins).add_message::<WindowEvent>().init_resource::<Presses>();
            app.insert_resource(Claim { keyboard: false, pointer })
                .add_systems(First, reader("picking").after(TimeSystems))
                .add_systems(PreUpdate, reader("egui").in_set(Egui));
            add_to(&mut app, Egui);
            let (button, state) = (MouseButton::Left, ButtonState::Pressed);
            let press = MouseButtonInput { button, state, window: Entity::PLACEHOLDER };
            app.world_mut().write_message(WindowEvent::from(press));
            app.update();
            assert_eq!(app.world().resource::<Presses>().0, expected);
        }
    }
}
