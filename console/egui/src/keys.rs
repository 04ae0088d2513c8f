//! The keys that are the console's, wherever the focus is.

use egui::{Event, Key, KeyboardShortcut, Modifiers, Ui};
use sideline::Console;

#[derive(Clone, Copy)]
pub struct Toggle {
    /// The text and not its key: on many layouts that key types something that Rust needs.
    pub typed: Option<char>,
    pub shortcut: Option<KeyboardShortcut>,
}

impl Default for Toggle {
    fn default() -> Self {
        Self { typed: Some('`'), shortcut: Some(KeyboardShortcut::new(Modifiers::NONE, Key::F1)) }
    }
}

impl Toggle {
    /// Takes it out of the input. Its character counts only if `is_free`.
    pub fn take(self, ui: &Ui, is_free: bool) -> bool {
        ui.input_mut(|input| {
            let is_typed = |event: &mut Event| {
                is_free && matches!(event, Event::Text(text) if text.chars().eq(self.typed))
            };
            let pressed = self
                .shortcut
                .map_or(0, |keys| input.count_and_consume_key(keys.modifiers, keys.logical_key));
            (input.events.extract_if(.., is_typed).count() + pressed) % 2 == 1
        })
    }
}

/// Takes the bound keys out of the input, and runs their lines. While someone `is_typing`, only a
/// key that could not be part of that counts.
pub fn run_bound<State: 'static>(ui: &Ui, is_typing: bool, console: &mut Console<State>) {
    ui.input_mut(|input| {
        input.events.retain(|event| {
            let Event::Key { key, pressed: true, repeat, modifiers, .. } = event else {
                return true;
            };
            let is_function = key.name().len() > 1 && key.name().starts_with('F');
            // Both together are AltGr on Windows.
            let types_nothing = is_function || modifiers.ctrl != modifiers.alt;
            let held =
                [(modifiers.ctrl, "Ctrl+"), (modifiers.alt, "Alt+"), (modifiers.shift, "Shift+")];
            let name: String = held
                .iter()
                .filter(|(is_held, _)| *is_held)
                .map(|(_, name)| *name)
                .chain([key.name()])
                .collect();
            let line =
                console.bound_to(&name).filter(|_| types_nothing || !is_typing).map(str::to_owned);
            line.inspect(|line| {
                if !repeat {
                    console.run(line)
                }
            })
            .is_none()
        });
    });
}

/// What comes after the console in this frame sees no key go down, but still sees one come up.
pub fn withhold_presses(ui: &Ui) {
    ui.input_mut(|input| {
        let is_press = |event: &mut Event| {
            matches!(event, Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_))
        };
        input.events.extract_if(.., is_press).for_each(drop);
        input.keys_down.clear();
    });
}
