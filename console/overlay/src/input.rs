//! Turns a game's input into egui's events.

use arboard::Clipboard;
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, TouchPhase};
use sideline_common::messages::overlay::Input;

#[derive(Default)]
pub struct Events {
    events: Vec<Event>,
    modifiers: Modifiers,
    /// It is opened when it is first used, and kept because X11 forgets what a closed one held.
    clipboard: Option<Clipboard>,
}

impl Events {
    pub fn add(&mut self, input: Input, scale: f32) {
        let point = |position: [f32; 2]| Pos2::from(position) / scale;
        let modifiers = self.modifiers;
        let event = match input {
            Input::Key { name, is_pressed, modifiers } => self.key(&name, is_pressed, modifiers),
            // Some engines also report text for Backspace, the arrows and shortcuts.
            Input::Text(text) => {
                let is_printed =
                    |c: char| !c.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&c);
                let is_shortcut = modifiers.ctrl != modifiers.alt;
                (text.chars().all(is_printed) && !is_shortcut).then_some(Event::Text(text))
            }
            Input::Pointer(position) => Some(Event::PointerMoved(point(position))),
            Input::Button { position, is_primary, is_pressed } => {
                let button =
                    if is_primary { PointerButton::Primary } else { PointerButton::Secondary };
                Some(Event::PointerButton {
                    pos: point(position),
                    button,
                    pressed: is_pressed,
                    modifiers,
                })
            }
            Input::Wheel(lines) => Some(Event::MouseWheel {
                unit: MouseWheelUnit::Line,
                delta: lines.into(),
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Wheel,
                modifiers,
            }),
            Input::Window { .. } => None,
        };
        self.events.extend(event);
    }

    pub fn take(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    pub fn copy(&mut self, text: String) {
        // Without a clipboard, there is nowhere to copy to.
        let _ = self.clipboard().map(|clipboard| clipboard.set_text(text));
    }

    fn clipboard(&mut self) -> Option<&mut Clipboard> {
        self.clipboard = self.clipboard.take().or_else(|| Clipboard::new().ok());
        self.clipboard.as_mut()
    }

    fn key(&mut self, name: &str, pressed: bool, [ctrl, alt, shift]: [bool; 3]) -> Option<Event> {
        let modifiers = Modifiers { ctrl, alt, shift, command: ctrl, mac_cmd: false };
        if std::mem::replace(&mut self.modifiers, modifiers) != modifiers {
            self.events.push(Event::ModifiersChanged(modifiers));
        }
        let key = key_named(name)?;
        Some(match key {
            Key::C if pressed && modifiers.command_only() => Event::Copy,
            Key::X if pressed && modifiers.command_only() => Event::Cut,
            Key::V if pressed && modifiers.command_only() => {
                Event::Paste(self.clipboard()?.get_text().ok()?)
            }
            _ => Event::Key { key, physical_key: None, pressed, repeat: false, modifiers },
        })
    }
}

/// egui knows its own names and winit's. The others are miniquad's.
fn key_named(name: &str) -> Option<Key> {
    let known = match name {
        "GraveAccent" => "Backtick",
        "Apostrophe" => "Quote",
        "LeftBracket" => "OpenBracket",
        "RightBracket" => "CloseBracket",
        name => name.strip_prefix("Key").or(name.strip_prefix("Kp")).unwrap_or(name),
    };
    Key::from_name(known)
}
