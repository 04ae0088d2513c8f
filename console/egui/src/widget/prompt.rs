//! The prompt's text field, and the keys that have a special meaning in it.

use std::collections::VecDeque;

use super::egui::text::{CCursor, CCursorRange};
use super::egui::{
    Align2, Event, EventFilter, Frame, Id, ImeEvent, Key, KeyboardShortcut, Modifiers, RichText,
    ScrollArea, TextBuffer, TextEdit, TextStyle, Ui,
};
use sideline::Endpoint;

use super::completions::Completions;
use super::draft::Draft;
use super::history::{self, Browsing};
use super::palette::Ink;
use super::{highlight, layout};

const TALLEST: f32 = 160.0;

#[derive(Default)]
pub struct Prompt {
    text: String,
    browsing: Browsing,
    completions: Completions,
    /// Input that must wait for the next frame, because the field has not yet processed earlier
    /// input.
    unread: VecDeque<Event>,
    /// Whether an input method is composing text, in which case it gets every key.
    is_composing: bool,
    wants_completions: bool,
    wants_cursor_at_end: bool,
}

impl Prompt {
    pub fn id() -> Id {
        super::unique_id("sideline prompt")
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns whether it has input to work off, or a list to show or wait for.
    pub fn is_at_work(&self) -> bool {
        !self.unread.is_empty() || self.completions.is_open() || self.completions.is_pending()
    }

    pub fn insert(&mut self, text: &str) {
        self.unread.push_back(Event::Paste(text.to_owned()));
    }

    pub fn replace(&mut self, text: String) {
        (self.text, self.wants_cursor_at_end) = (text, true);
    }

    pub fn is_in_string(&self, ui: &Ui) -> bool {
        highlight::ends_in_text(&self.text[..self.cursor(ui)])
    }

    /// Shows the prompt, and returns the lines that were entered in this frame.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        draft: &Draft,
        takes_focus: bool,
        console: &mut dyn Endpoint,
    ) -> Vec<String> {
        if takes_focus {
            ui.memory_mut(|memory| memory.request_focus(Self::id()));
        }
        let mut entered = Vec::new();
        if ui.memory(|memory| memory.has_focus(Self::id())) {
            self.read_keys(ui, &mut entered, console);
        }
        if std::mem::take(&mut self.wants_cursor_at_end) {
            self.move_cursor(ui, self.text.len());
        }
        let cursor = self.cursor(ui);
        let shown = ui.horizontal_top(|ui| {
            ui.label(RichText::new("›").monospace().color(Ink::Accent.color(ui.visuals())));
            let mut lay_out = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
                let mut job =
                    layout::decorated(text.as_str(), &draft.marks(text.as_str()), cursor, ui);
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
            scroll.show(ui, |ui| field.show(ui)).inner
        });

        let (field, before) = (shown.inner, &self.text[..self.cursor(ui)]);
        let goes_on = before.ends_with(|c: char| c.is_alphanumeric() || "_.:\"".contains(c))
            || highlight::ends_in_text(before);
        if let Some(rest) = self.hint(ui, console) {
            let end = field.galley.pos_from_cursor(field.galley.end()).left_top()
                + field.galley_pos.to_vec2();
            let (font, color) =
                (TextStyle::Monospace.resolve(ui.style()), Ink::Faint.color(ui.visuals()));
            ui.painter().text(
                end,
                Align2::LEFT_TOP,
                &rest[..rest.floor_char_boundary(200)],
                font,
                color,
            );
        }
        if self.completions.is_searching() {
            if field.response.changed() {
                self.completions.search(&self.text, console.history());
            }
        } else if std::mem::take(&mut self.wants_completions)
            || field.response.changed() && goes_on && !self.is_composing
        {
            self.completions.ask(before, console);
        }
        self.completions.follow(before, ui);
        let word =
            before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let word_start = CCursor::new(before[..before.len() - word.len()].chars().count());
        let left = field.galley_pos.x + field.galley.pos_from_cursor(word_start).left();
        if self.completions.show(ui, super::egui::pos2(left - 7.0, shown.response.rect.top() - 4.0))
        {
            self.accept_completion(ui);
            ui.memory_mut(|memory| memory.request_focus(Self::id()));
        }
        // Esc closes the completion list first, and only a second Esc gives up focus.
        let filter = EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: self.completions.is_open() || self.completions.is_searching(),
        };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(Self::id(), filter));
        entered
    }

    /// Returns the rest of a matching line from the history, which the Right key accepts.
    fn hint<'a>(&self, ui: &Ui, console: &'a dyn Endpoint) -> Option<&'a str> {
        let is_wanted = self.cursor(ui) == self.text.len() && !self.completions.is_searching();
        is_wanted.then(|| history::hint(console.history(), &self.text)).flatten()
    }

    /// Handles the prompt's own keys in order with the other input, and leaves the rest to the
    /// field.
    fn read_keys(&mut self, ui: &Ui, entered: &mut Vec<String>, console: &mut dyn Endpoint) {
        ui.input_mut(|input| {
            self.unread
                .extend(input.events.extract_if(.., |event| is_typing(event)).map(as_in_a_shell))
        });
        let mut for_field = Vec::new();
        while let Some(event) = self.unread.pop_front() {
            if let Event::Ime(ime) = &event {
                self.is_composing =
                    matches!(ime, ImeEvent::Preedit { text, .. } if !text.is_empty());
            }
            let key = match event {
                Event::Key {
                    key:
                        key @ (Key::Enter
                        | Key::ArrowUp
                        | Key::ArrowDown
                        | Key::ArrowRight
                        | Key::Tab
                        | Key::Escape),
                    modifiers,
                    ..
                } if modifiers.is_none() => key,
                Event::Key { key: Key::R, modifiers, .. } if modifiers.ctrl && !modifiers.alt => {
                    Key::R
                }
                _ => {
                    for_field.push(event);
                    continue;
                }
            };
            if self.is_composing {
                continue;
            } else if !for_field.is_empty() {
                self.unread.push_front(event);
                ui.ctx().request_repaint();
                break;
            } else if !self.press(key, ui, entered, console) {
                for_field.push(event);
            }
        }
        ui.input_mut(|input| input.events.append(&mut for_field));
    }

    /// Handles one key press. Returns false if the text field should handle it instead.
    fn press(
        &mut self,
        key: Key,
        ui: &Ui,
        entered: &mut Vec<String>,
        console: &mut dyn Endpoint,
    ) -> bool {
        let (before, after) = self.text.split_at(self.cursor(ui));
        let is_indenting = before.rsplit('\n').next().is_some_and(|row| row.trim().is_empty())
            && !self.text.is_empty();
        match (key, self.completions.is_open()) {
            (Key::Tab, true) => self.accept_completion(ui),
            (Key::Enter, true) if self.completions.takes_enter() => self.accept_completion(ui),
            (Key::ArrowUp, true) => self.completions.move_by(-1),
            (Key::ArrowDown, true) => self.completions.move_by(1),
            (Key::R, true) if self.completions.is_searching() => self.completions.move_by(1),
            (Key::R, _) => self.completions.search(&self.text, console.history()),
            (Key::Escape, true) => self.completions.close(),
            (Key::Escape | Key::Enter | Key::Tab, _) if self.completions.is_searching() => {
                self.completions.close()
            }
            (Key::Tab, false) if !is_indenting => self.wants_completions = true,
            (Key::Enter, _) if !sideline::is_unfinished(&self.text) => {
                (self.completions, self.browsing) = Default::default();
                let line =
                    Some(std::mem::take(&mut self.text)).filter(|line| !line.trim().is_empty());
                entered.extend(line.inspect(|line| console.remember(line)));
                self.move_cursor(ui, 0);
            }
            (Key::ArrowUp, _) if !before.contains('\n') => {
                self.browsing.older(console.history(), &mut self.text);
                self.move_cursor(ui, self.text.len());
            }
            (Key::ArrowDown, _) if !after.contains('\n') => {
                self.browsing.newer(console.history(), &mut self.text);
                self.move_cursor(ui, self.text.len());
            }
            (Key::ArrowRight, _) if let Some(rest) = self.hint(ui, console) => {
                self.text += rest;
                self.move_cursor(ui, self.text.len());
            }
            _ => return false,
        }
        true
    }

    fn accept_completion(&mut self, ui: &Ui) {
        self.completions.accept(&mut self.text).inspect(|&end| self.move_cursor(ui, end));
    }

    /// Returns the cursor's position as a byte offset.
    fn cursor(&self, ui: &Ui) -> usize {
        let selection =
            TextEdit::load_state(ui.ctx(), Self::id()).and_then(|state| state.cursor.char_range());
        let place =
            selection.and_then(|selection| self.text.char_indices().nth(selection.primary.index.0));
        place.map_or(self.text.len(), |(at, _)| at)
    }

    fn move_cursor(&self, ui: &Ui, byte: usize) {
        let mut state = TextEdit::load_state(ui.ctx(), Self::id()).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(
            self.text[..byte].chars().count(),
        ))));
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

/// Translates shell-style editing keys. The field already handles Ctrl+W, Ctrl+U and Ctrl+K, and
/// Ctrl+Shift+A still selects all.
fn as_in_a_shell(mut event: Event) -> Event {
    if let Event::Key { key, modifiers, .. } = &mut event
        && modifiers.ctrl
        && !modifiers.alt
        && !modifiers.shift
    {
        let same = [
            (Key::A, Key::Home),
            (Key::E, Key::End),
            (Key::P, Key::ArrowUp),
            (Key::N, Key::ArrowDown),
        ];
        if let Some(&(_, plain)) = same.iter().find(|(letter, _)| letter == key) {
            (*key, *modifiers) = (plain, Modifiers::NONE);
        }
    }
    event
}
