//! The keys that are the console's, wherever the focus is.

use super::egui::{Event, Key, KeyboardShortcut, Modifiers, Ui};
use sideline::Endpoint;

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

#[derive(Default)]
pub struct Binds {
    /// egui cannot tell a repeat once the console has hidden from it that the key is down.
    held: Option<Key>,
}

impl Binds {
    /// Takes the bound keys out of the input, with what they type, and runs their lines. While
    /// someone `is_typing`, only a key that could not be part of that counts.
    pub fn run(&mut self, ui: &Ui, is_typing: bool, console: &mut dyn Endpoint) {
        let mut was_bound = false;
        let mut is_bound = |event: &Event| match *event {
            Event::Key { key, physical_key, pressed: true, repeat, modifiers } => {
                let is_function = key.name().len() > 1 && key.name().starts_with('F');
                // Both together are AltGr on Windows.
                let counts = !is_typing || is_function || modifiers.ctrl != modifiers.alt;
                // With Shift, the key `1` says that it is `!`.
                let mut keys = [key]
                    .into_iter()
                    .chain(physical_key.filter(|_| modifiers.shift && !has_plain_name(key)));
                let line = keys.find_map(|key| console.bound_to(&name_of(key, modifiers)));
                let line = line.filter(|_| counts).map(str::to_owned);
                if let Some(line) = &line
                    && self.held.replace(physical_key.unwrap_or(key)) != self.held
                    && !repeat
                {
                    console.run(line);
                }
                was_bound = line.is_some();
                was_bound
            }
            Event::Text(_) => std::mem::take(&mut was_bound),
            Event::Key { key, physical_key, .. } => {
                self.held.take_if(|held| *held == physical_key.unwrap_or(key));
                false
            }
            Event::WindowFocused(false) => {
                self.held = None;
                false
            }
            _ => false,
        };
        ui.input_mut(|input| input.events.retain(|event| !is_bound(event)));
    }
}

fn has_plain_name(key: Key) -> bool {
    key.symbol_or_name().chars().all(char::is_alphanumeric)
}

fn name_of(key: Key, modifiers: Modifiers) -> String {
    let all = [(modifiers.ctrl, "Ctrl+"), (modifiers.alt, "Alt+"), (modifiers.shift, "Shift+")];
    let held = all.into_iter().filter(|&(is_held, _)| is_held).map(|(_, name)| name);
    held.chain([key.name()]).collect()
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
