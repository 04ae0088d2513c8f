use std::collections::VecDeque;

use egui::{
    Event, Frame, Key, Label, Margin, Modifiers, Panel, RichText, Spinner, TextStyle, Ui, UiBuilder,
};
use sideline::{Console, Pending, Request};

use crate::draft::Draft;
use crate::palette::{self, Ink};
use crate::prompt::Prompt;
use crate::scrollback::Scrollback;

const GREETING: &str =
    "Type Rust and press Enter. :help has lines to try. ` or F1 hides the console.";

/// A panel with the prompt and all that was said. The backtick key and F1 open and close it.
pub struct ConsoleView {
    is_open: bool,
    takes_focus: bool,
    prompt: Prompt,
    draft: Draft,
    scrollback: Scrollback,
    unanswered: VecDeque<(String, Pending)>,
}

/// Closed.
impl Default for ConsoleView {
    fn default() -> Self {
        let mut scrollback = Scrollback::default();
        scrollback.push_notice(GREETING);
        Self {
            is_open: false,
            takes_focus: false,
            prompt: Prompt::default(),
            draft: Draft::default(),
            scrollback,
            unanswered: VecDeque::new(),
        }
    }
}

impl ConsoleView {
    /// Whether the panel is shown.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Opens the panel and gives its prompt the keyboard, or closes it. A build without the
    /// console never opens it.
    pub fn set_open(&mut self, is_open: bool) {
        self.is_open = is_open && sideline::IS_ENABLED;
        self.takes_focus = self.is_open;
    }

    /// Call once a frame, after the console's `update`, and whether the panel is open or not.
    /// It takes the bottom of `ui`, so call it before a central panel.
    pub fn show<State: 'static>(&mut self, ui: &mut Ui, console: &mut Console<State>) {
        while let Some(reply) = self.unanswered.front().and_then(|(_, pending)| pending.try_take())
            && let Some((source, _)) = self.unanswered.pop_front()
        {
            self.scrollback.push_exchange(&source, &reply);
        }
        self.scrollback.push_output(&console.take_output());
        if sideline::IS_ENABLED && take_toggle(ui, self.is_open && self.prompt.is_in_string(ui)) {
            self.set_open(!self.is_open);
        }
        if self.is_open {
            for line in self.show_panel(ui, console) {
                self.unanswered.push_back((line.clone(), console.submit(Request::Eval(line))));
            }
            self.draft.follow(self.prompt.text(), ui, console);
        }
        if !self.unanswered.is_empty() {
            ui.ctx().request_repaint();
        }
    }

    fn show_panel<State: 'static>(
        &mut self,
        ui: &mut Ui,
        console: &mut Console<State>,
    ) -> Vec<String> {
        let frame = Frame::NONE
            .fill(palette::background(ui.visuals()))
            .inner_margin(Margin::symmetric(12, 8));
        let height = ui.available_height();
        let panel =
            Panel::bottom("sideline").frame(frame).resizable(true).default_size(height * 0.38);
        let shown = panel.size_range(80.0..=height.max(80.0)).show(ui, |ui| {
            // A panel keeps the size of its content, and a growing prompt overflows for a frame.
            let content = UiBuilder::new().max_rect(ui.available_rect_before_wrap());
            ui.take_available_space();
            let ui = &mut ui.new_child(content);
            let frame = Frame::NONE.inner_margin(Margin { top: 8, ..Margin::ZERO });
            let prompt =
                Panel::bottom("sideline prompt panel").frame(frame).resizable(false).min_size(0.0);
            let takes_focus = std::mem::take(&mut self.takes_focus);
            let entered =
                prompt.show(ui, |ui| self.prompt.show(ui, &self.draft, takes_focus, console));
            self.scrollback.show(ui, |ui| {
                for (at, (source, _)) in self.unanswered.iter().enumerate() {
                    show_unanswered(ui, source, if at == 0 { "building" } else { "waiting" });
                }
                self.draft.show_headline(ui);
                ui.add_space(6.0);
            });
            entered.inner
        });
        shown.inner
    }
}

fn show_unanswered(ui: &mut Ui, source: &str, state: &str) {
    let text =
        |text: &str, ink: Ink| RichText::new(text).monospace().color(ink.color(ui.visuals()));
    let first_row = source.trim().lines().next().unwrap_or_default();
    let first_row =
        text(&format!("› {}  ", &first_row[..first_row.floor_char_boundary(120)]), Ink::Plain);
    let state = text(state, Ink::Faint);
    let height = ui.text_style_height(&TextStyle::Monospace);
    ui.spacing_mut().interact_size.y = height;
    ui.horizontal(|ui| {
        ui.add(Label::new(first_row).truncate());
        ui.add(Spinner::new().size(height));
        ui.label(state);
    });
}

/// Takes the toggle out of the input, so that it is not typed as well.
fn take_toggle(ui: &Ui, is_in_string: bool) -> bool {
    if ui.input(|input| input.events.is_empty()) {
        return false;
    }
    let is_typing_elsewhere =
        ui.memory(|memory| memory.focused().is_some_and(|id| id != Prompt::id()));
    ui.input_mut(|input| {
        // The text and not the key: on many layouts the key types something that Rust needs.
        let is_backtick = |event: &mut Event| {
            !is_typing_elsewhere
                && !is_in_string
                && matches!(event, Event::Text(text) if text == "`")
        };
        let presses = input.events.extract_if(.., is_backtick).count()
            + input.count_and_consume_key(Modifiers::NONE, Key::F1);
        presses % 2 == 1
    })
}
