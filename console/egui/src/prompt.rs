//! The text field, and the keys that mean more in it than in any other.

use std::collections::VecDeque;

use egui::text::{CCursor, CCursorRange};
use egui::{
    Event, Frame, Id, Key, KeyboardShortcut, Modifiers, RichText, ScrollArea, TextBuffer, TextEdit,
    TextStyle, Ui,
};

use crate::draft::Draft;
use crate::history::History;
use crate::palette::Ink;

const TALLEST: f32 = 160.0;

#[derive(Default)]
pub struct Prompt {
    text: String,
    history: History,
    /// Typing that must wait a frame, because the field has yet to take in what came before it.
    unread: VecDeque<Event>,
}

impl Prompt {
    pub fn id() -> Id {
        Id::unique("sideline prompt")
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Roughly: an escaped quote counts as well.
    pub fn is_in_string(&self) -> bool {
        self.text.matches('"').count() % 2 == 1
    }

    /// Gives the lines that were entered in this frame.
    pub fn show(&mut self, ui: &mut Ui, draft: &Draft, takes_focus: bool) -> Vec<String> {
        if takes_focus {
            ui.memory_mut(|memory| memory.request_focus(Self::id()));
        }
        let mut entered = Vec::new();
        if ui.memory(|memory| memory.has_focus(Self::id())) {
            self.read_keys(ui, &mut entered);
        }
        ui.horizontal_top(|ui| {
            ui.label(RichText::new("›").monospace().color(Ink::Accent.color(ui.visuals())));
            let mut lay_out = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
                let mut job = draft.underlined(text.as_str(), ui);
                job.wrap.max_width = width;
                ui.fonts_mut(|fonts| fonts.layout_job(job))
            };
            let field = TextEdit::multiline(&mut self.text)
                .id(Self::id())
                .font(TextStyle::Monospace)
                .layouter(&mut lay_out)
                .hint_text(RichText::new("Rust, or :help").monospace())
                .return_key(KeyboardShortcut::new(Modifiers::NONE, Key::Enter))
                .lock_focus(true)
                .frame(Frame::NONE)
                .margin(0)
                .desired_rows(1)
                .desired_width(f32::INFINITY);
            let scroll = ScrollArea::vertical()
                .id_salt("prompt")
                .max_height(TALLEST)
                .min_scrolled_height(TALLEST);
            scroll.show(ui, |ui| ui.add(field));
        });
        entered
    }

    /// Handles Enter, Up and Down in their place among the other keys, and leaves those to the field.
    fn read_keys(&mut self, ui: &Ui, entered: &mut Vec<String>) {
        ui.input_mut(|input| {
            self.unread.extend(input.events.extract_if(.., |event| is_typing(event)))
        });
        let mut for_field = Vec::new();
        while let Some(event) = self.unread.pop_front() {
            let key = match event {
                Event::Key {
                    key: key @ (Key::Enter | Key::ArrowUp | Key::ArrowDown),
                    pressed: true,
                    modifiers,
                    ..
                } if modifiers.is_none() => key,
                _ => {
                    for_field.push(event);
                    continue;
                }
            };
            if !for_field.is_empty() {
                self.unread.push_front(event);
                ui.ctx().request_repaint();
                break;
            }
            let (before, after) = self.text.split_at(self.cursor(ui));
            match key {
                Key::Enter if !sideline::is_unfinished(&self.text) => {
                    entered.extend(self.take_line())
                }
                Key::ArrowUp if !before.contains('\n') => self.history.older(&mut self.text),
                Key::ArrowDown if !after.contains('\n') => self.history.newer(&mut self.text),
                _ => {
                    for_field.push(event);
                    continue;
                }
            }
            self.move_cursor_to_end(ui);
        }
        ui.input_mut(|input| input.events.append(&mut for_field));
    }

    fn take_line(&mut self) -> Option<String> {
        let line = Some(std::mem::take(&mut self.text)).filter(|line| !line.trim().is_empty())?;
        self.history.push(&line);
        Some(line)
    }

    /// In bytes.
    fn cursor(&self, ui: &Ui) -> usize {
        let selection =
            TextEdit::load_state(ui.ctx(), Self::id()).and_then(|state| state.cursor.char_range());
        let place =
            selection.and_then(|selection| self.text.char_indices().nth(selection.primary.index.0));
        place.map_or(self.text.len(), |(at, _)| at)
    }

    fn move_cursor_to_end(&self, ui: &Ui) {
        let mut state = TextEdit::load_state(ui.ctx(), Self::id()).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::one(CCursor::new(self.text.chars().count()))));
        state.store(ui.ctx(), Self::id());
    }
}

fn is_typing(event: &Event) -> bool {
    matches!(
        event,
        Event::Key { pressed: true, .. }
            | Event::Text(_)
            | Event::Paste(_)
            | Event::Cut
            | Event::Ime(_)
    )
}
