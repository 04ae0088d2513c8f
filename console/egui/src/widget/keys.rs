//! The keys that the console handles no matter which widget has focus.

use super::egui::text_selection::LabelSelectionState;
use super::egui::{Event, Id, Key, KeyboardShortcut, Modifiers, TextEdit, Ui};
use sideline::Endpoint;

/// The keys that are held down. Once [`withhold_presses`] has hidden a press from egui, egui
/// reports every repeat of that key as a new press, so the console has to track this itself.
#[derive(Default)]
pub struct Held(Vec<Key>);

impl Held {
    /// Corrects `repeat` in the key events of this frame.
    pub fn mark_repeats(&mut self, ui: &Ui) {
        ui.input_mut(|input| {
            for event in &mut input.events {
                match event {
                    Event::Key { key, physical_key, pressed, repeat, .. } => {
                        // The logical key can change with Shift while the key is down.
                        let key = physical_key.unwrap_or(*key);
                        *repeat = *pressed && self.0.contains(&key);
                        self.0.retain(|held| *held != key);
                        self.0.extend(pressed.then_some(key));
                    }
                    Event::WindowFocused(false) => self.0.clear(),
                    _ => {}
                }
            }
        });
    }
}

#[derive(Clone, Copy)]
pub struct Toggle {
    /// This is a character rather than a key, because on many keyboard layouts the same key types
    /// something that Rust code needs.
    pub typed: Option<char>,
    pub shortcut: Option<KeyboardShortcut>,
}

impl Default for Toggle {
    fn default() -> Self {
        Self { typed: Some('`'), shortcut: Some(KeyboardShortcut::new(Modifiers::NONE, Key::F1)) }
    }
}

impl Toggle {
    /// Removes the toggle from the input, and returns whether it was triggered. Its character
    /// counts only if `is_free` is true, and a key repeat never counts.
    pub fn take(self, ui: &Ui, is_free: bool) -> bool {
        // Text comes right after the key that typed it.
        let (mut toggles, mut is_repeat) = (false, false);
        let mut is_toggle = |event: &Event| {
            let is_toggle = match event {
                Event::Key { key, pressed, repeat, modifiers, .. } => {
                    is_repeat = *repeat;
                    *pressed
                        && self.shortcut.is_some_and(|keys| {
                            keys.logical_key == *key && modifiers.matches_logically(keys.modifiers)
                        })
                }
                Event::Text(text) => is_free && text.chars().eq(self.typed),
                _ => false,
            };
            toggles ^= is_toggle && !is_repeat;
            is_toggle
        };
        ui.input_mut(|input| input.events.retain(|event| !is_toggle(event)));
        toggles
    }
}

/// Removes the bound keys and the text that they type from the input, and runs their lines. If
/// `is_typing` is true, only keys that cannot be part of typing trigger a bind.
pub fn run_binds(ui: &Ui, is_typing: bool, console: &mut dyn Endpoint) {
    let mut was_bound = false;
    let mut is_bound = |event: &Event| match *event {
        Event::Key { key, physical_key, pressed: true, repeat, modifiers } => {
            let is_function = key.name().len() > 1 && key.name().starts_with('F');
            // Binds never include Cmd. Outside macOS, Ctrl also sets `command`.
            let has_cmd = modifiers.mac_cmd || modifiers.command && !modifiers.ctrl;
            // Ctrl and Alt together are AltGr on Windows.
            let counts = !has_cmd && (!is_typing || is_function || modifiers.ctrl != modifiers.alt);
            // With Shift held, the key `1` is reported as `!`.
            let mut keys = [key]
                .into_iter()
                .chain(physical_key.filter(|_| modifiers.shift && !has_plain_name(key)));
            let line = keys.find_map(|key| console.bound_to(&name_of(key, modifiers)));
            let line = line.filter(|_| counts).map(str::to_owned);
            if let Some(line) = line.as_ref().filter(|_| !repeat) {
                console.run(line);
            }
            was_bound = line.is_some();
            was_bound
        }
        Event::Text(_) => std::mem::take(&mut was_bound),
        _ => false,
    };
    ui.input_mut(|input| input.events.retain(|event| !is_bound(event)));
}

/// Returns whether Ctrl+C was pressed with nothing selected to copy, in `field` or anywhere else.
pub fn asks_to_interrupt(ui: &Ui, field: Id) -> bool {
    let selection = TextEdit::load_state(ui.ctx(), field).and_then(|it| it.cursor.char_range());
    let has_selection = selection.is_some_and(|range| !range.is_empty())
        || ui.ctx().plugin::<LabelSelectionState>().lock().has_selection();
    // Only macOS, where Cmd+C copies, reports it as a key.
    let is_ctrl_c = |event: &Event, held: Modifiers| match event {
        Event::Copy => !held.mac_cmd,
        Event::Key { key: Key::C, pressed: true, modifiers, .. } => modifiers.ctrl,
        _ => false,
    };
    !has_selection
        && ui.input(|input| input.events.iter().any(|event| is_ctrl_c(event, input.modifiers)))
}

fn has_plain_name(key: Key) -> bool {
    key.symbol_or_name().chars().all(char::is_alphanumeric)
}

fn name_of(key: Key, modifiers: Modifiers) -> String {
    let all = [(modifiers.ctrl, "Ctrl+"), (modifiers.alt, "Alt+"), (modifiers.shift, "Shift+")];
    let held = all.into_iter().filter(|&(is_held, _)| is_held).map(|(_, name)| name);
    held.chain([key.name()]).collect()
}

/// Hides key presses from whatever runs after the console in this frame. Releases remain visible.
pub fn withhold_presses(ui: &Ui) {
    ui.input_mut(|input| {
        let is_press = |event: &mut Event| {
            matches!(event, Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_))
        };
        input.events.extract_if(.., is_press).for_each(drop);
        input.keys_down.clear();
    });
}
