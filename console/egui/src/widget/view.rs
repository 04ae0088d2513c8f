use std::collections::VecDeque;

use super::egui::{
    Button, Event, Frame, Key, KeyboardShortcut, Label, Margin, Modifiers, Panel, RichText,
    Spinner, TextStyle, Ui, UiBuilder,
};
use sideline::{Endpoint, Pending, Request, Syntax};

use super::draft::Draft;
use super::inspector::{Action, Inspector};
use super::keys::{self, Held, Toggle};
use super::palette::{self, Ink};
use super::pins::Pins;
use super::playback::GameState;
use super::prompt::Prompt;
use super::quiet::Quiet;
use super::replay::Replay;
use super::scrollback::{Scrollback, Toolbar};

const GREETING: &str = "Type Rust and press Enter. :help has lines to try.";

/// A panel with the prompt and the scrollback. The backtick key and F1 open and close it.
///
/// It starts closed.
#[derive(Default)]
pub struct ConsoleView {
    is_open: bool,
    takes_focus: bool,
    has_focus: bool,
    has_pointer: bool,
    fills: bool,
    toggle: Toggle,
    held: Held,
    prompt: Prompt,
    draft: Draft,
    scrollback: Scrollback,
    pins: Pins,
    inspector: Inspector,
    quiet: Quiet,
    replay: Replay,
    unanswered: VecDeque<(String, Pending)>,
    /// The last line with rustc's suggestion applied.
    mended: Option<String>,
    has_greeted: bool,
}

impl ConsoleView {
    /// Whether the panel is shown.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Opens the panel and focuses its prompt, or closes the panel. In a build without the console,
    /// the panel never opens.
    pub fn set_open(&mut self, is_open: bool) {
        self.is_open = is_open && sideline::IS_ENABLED;
        self.takes_focus = self.is_open;
    }

    /// Whether the console has keyboard focus, as of the last [`show`](Self::show). While it does,
    /// it removes key presses from egui's input. A game that reads its input from somewhere else
    /// should ignore presses and clicks during that time, but still handle releases.
    pub fn has_focus(&self) -> bool {
        self.has_focus
    }

    /// Whether the pointer is over the panel or the pins, as of the last [`show`](Self::show).
    pub fn has_pointer(&self) -> bool {
        self.has_pointer
    }

    /// Sets what opens and closes the panel: a character that is typed, and a key that is pressed.
    pub fn set_toggle(&mut self, typed: Option<char>, shortcut: Option<KeyboardShortcut>) {
        self.toggle = Toggle { typed, shortcut };
    }

    /// Keeps the console open and makes it fill the window, with the pins at its side. Use this for
    /// a window that contains nothing else.
    pub fn fill_window(&mut self) {
        self.fills = true;
        self.set_open(true);
    }

    /// Takes [`fill_window`](Self::fill_window) back, and closes the panel.
    pub fn share_window(&mut self) {
        self.fills = false;
        self.set_open(false);
    }

    /// Opens the panel and types `text` at the cursor. A game can use this to insert the expression
    /// for an object that was clicked.
    pub fn insert(&mut self, text: &str) {
        self.prompt.insert(text);
        self.set_open(true);
    }

    /// Draws the console. Call this once a frame, after the console's `update`, whether or not the
    /// panel is open. It takes the bottom of `ui`, so call it before adding a central panel.
    pub fn show(&mut self, ui: &mut Ui, console: &mut dyn Endpoint) {
        if !sideline::IS_ENABLED {
            return;
        }
        if !std::mem::replace(&mut self.has_greeted, true) {
            self.scrollback.push_notice(GREETING);
        }
        let was_waiting = !self.unanswered.is_empty();
        while let Some(reply) = self.unanswered.front().and_then(|(_, pending)| pending.try_take())
            && let Some((source, _)) = self.unanswered.pop_front()
        {
            self.scrollback.push_exchange(&source, &reply);
            self.mended = reply
                .diagnostics
                .into_iter()
                .next()
                .and_then(|first| first.mended)
                .filter(|_| !is_command(&source));
        }
        let (output, has_events) =
            (console.take_output(), ui.input(|input| !input.events.is_empty()));
        self.scrollback.push_output(&output);
        // A pointer that only moves over the game changes nothing here.
        let is_for_us =
            |event: &Event| !matches!(event, Event::PointerMoved(_) | Event::MouseMoved(_));
        let has_input =
            self.has_pointer || has_events && ui.input(|it| it.events.iter().any(is_for_us));
        if self.is_open && (has_input || was_waiting || !output.is_empty() || self.is_at_work()) {
            self.replay.disturb(ui);
        }
        if has_events {
            self.quiet.note_presses(ui);
            self.read_keys(ui, console);
        }
        // When the console fills the window, there is no game that could need the keyboard.
        self.takes_focus |= self.fills
            && ui.memory(|memory| memory.focused().is_none())
            && !ui.input(|input| input.pointer.any_down());
        let had_focus = self.has_focus;
        self.has_pointer = false;
        let mut is_on_pins = self.fills && self.pins.show_beside(ui, &mut self.quiet, console);
        self.has_focus = self.is_open && self.show_panel(ui, console);
        is_on_pins |= !self.fills && self.pins.show_over(ui, &mut self.quiet, console);
        self.has_pointer |= is_on_pins || ui.ctx().any_popup_open();
        // Clicking a control in a pin should not move keyboard focus to the game.
        if had_focus && is_on_pins && ui.input(|input| input.pointer.primary_clicked()) {
            self.takes_focus |= !ui.ctx().text_edit_focused();
            self.has_focus = true;
        }
        self.quiet.follow(ui, console).inspect(|reply| self.scrollback.push_quiet(reply));
        if self.has_focus {
            keys::withhold_presses(ui);
        }
        if !self.unanswered.is_empty() {
            ui.ctx().request_repaint();
        }
    }

    /// Returns whether the panel may change without input or output.
    fn is_at_work(&self) -> bool {
        self.takes_focus
            || self.inspector.is_open
            || self.quiet.is_busy()
            || self.draft.is_pending()
            || self.prompt.is_at_work()
    }

    fn read_keys(&mut self, ui: &Ui, console: &mut dyn Endpoint) {
        let is_typing = ui.ctx().text_edit_focused();
        let is_in_prompt = self.is_open && ui.memory(|memory| memory.has_focus(Prompt::id()));
        self.held.mark_repeats(ui);
        keys::run_binds(ui, is_typing, console);
        if is_in_prompt && keys::asks_to_interrupt(ui, Prompt::id()) {
            console.interrupter().interrupt();
        }
        if !self.fills
            && self
                .toggle
                .take(ui, if is_in_prompt { !self.prompt.is_in_string(ui) } else { !is_typing })
        {
            self.set_open(!self.is_open);
        }
        let pressed = |modifiers, key| {
            is_in_prompt && ui.input_mut(|input| input.consume_key(modifiers, key))
        };
        if pressed(Modifiers::CTRL, Key::L) {
            self.scrollback.clear();
        } else if pressed(Modifiers::CTRL, Key::F) {
            ui.memory_mut(|memory| memory.request_focus(Toolbar::search_id()));
        } else if self.is_open
            && (is_in_prompt || self.has_focus)
            && ui.input_mut(|input| input.consume_key(Modifiers::CTRL, Key::I))
        {
            self.toggle_inspector();
        } else if pressed(Modifiers::ALT, Key::Enter) {
            self.mend();
        }
    }

    fn toggle_inspector(&mut self) {
        self.inspector.is_open ^= true;
        (self.inspector.takes_focus, self.takes_focus) =
            (self.inspector.is_open, !self.inspector.is_open);
    }

    fn suggestion(&self) -> Option<&str> {
        if self.prompt.text().is_empty() { self.mended.as_deref() } else { self.draft.mended() }
    }

    fn mend(&mut self) {
        if let Some(mended) = self.suggestion().map(str::to_owned) {
            self.prompt.replace(mended);
            self.takes_focus = true;
        }
    }

    /// Shows the panel, and returns whether it has keyboard focus.
    fn show_panel(&mut self, ui: &mut Ui, console: &mut dyn Endpoint) -> bool {
        let frame = Frame::NONE
            .fill(palette::background(ui.visuals()))
            .inner_margin(Margin::symmetric(12, 8));
        let height = ui.available_height();
        let panel = Panel::bottom("sideline").frame(frame).resizable(!self.fills);
        let panel = match self.fills {
            true => panel.exact_size(height),
            false => panel.default_size(height * 0.4).size_range(110.0..=(height * 0.7).max(110.0)),
        };
        let shown = panel.show(ui, |ui| {
            // A panel keeps the size of its content, and a growing prompt overflows for a frame.
            let content = UiBuilder::new().max_rect(ui.available_rect_before_wrap());
            ui.take_available_space();
            let ui = &mut ui.new_child(content);
            let game = console.playback().map(|playback| (playback, console.freshness()));
            if self.takes_focus || !self.replay.show(ui, game) {
                let start = self.replay.start(ui);
                self.show_content(ui, game, console);
                start.into_iter().for_each(|start| self.replay.record(start, ui, game));
            }
        });
        // Collapsing a value or choosing a log level should not move keyboard focus to the game.
        self.has_pointer = shown.response.contains_pointer();
        let is_clicked = self.has_pointer && ui.input(|input| input.pointer.primary_clicked());
        let is_elsewhere =
            ui.ctx().text_edit_focused() || self.inspector.takes_focus || ui.ctx().any_popup_open();
        // A field of the inspector gives the keyboard back to the prompt when it is left.
        let is_given_back = self.has_focus
            && self.has_pointer
            && ui.memory(|memory| memory.focused().is_none())
            && !ui.input(|input| input.pointer.any_down() || input.key_down(Key::Escape));
        self.takes_focus |=
            (is_clicked || is_given_back && self.inspector.is_open) && !is_elsewhere;
        self.takes_focus
            || self.inspector.is_open
                && self.has_focus
                && (self.has_pointer || self.inspector.takes_focus)
            || ui.memory(|memory| memory.focused()).is_some_and(|id| {
                let is_in_inspector = || {
                    ui.ctx()
                        .read_response(id)
                        .is_some_and(|it| shown.response.rect.contains(it.rect.center()))
                };
                id == Prompt::id()
                    || id == Toolbar::search_id()
                    || self.inspector.is_open && is_in_inspector()
            })
    }

    fn show_content(&mut self, ui: &mut Ui, game: Option<GameState>, console: &mut dyn Endpoint) {
        let action = self.inspector.show(ui, &mut self.quiet, console);
        let margin = if self.inspector.is_open { 10.0 } else { 0.0 };
        let rest = ui.available_rect_before_wrap();
        let ui =
            &mut ui.new_child(UiBuilder::new().max_rect(rest.with_max_x(rest.right() - margin)));
        let frame = Frame::NONE.inner_margin(Margin { top: 6, ..Margin::ZERO });
        Panel::bottom("sideline prompt panel").frame(frame).resizable(false).min_size(0.0).show(
            ui,
            |ui| {
                for line in self.prompt.show(
                    ui,
                    &self.draft,
                    std::mem::take(&mut self.takes_focus),
                    console,
                ) {
                    self.unanswered.push_back((line.clone(), console.submit(Request::Eval(line))));
                }
                self.draft.follow(self.prompt.text(), ui, console);
                self.show_status(ui);
            },
        );
        // The prompt cannot take text in the frame of a click beside it.
        match action {
            Some(Action::Run(line)) => {
                self.unanswered.push_back((line.clone(), console.submit(Request::Eval(line))))
            }
            Some(Action::Insert(text)) => self.insert(&text),
            None => {}
        }
        let clicked = self.scrollback.show_toolbar(ui, game);
        // A line that waits for a game that hangs would hold up the relaunch too.
        if clicked == Some(":relaunch") && !self.unanswered.is_empty() {
            console.interrupter().interrupt();
        }
        match clicked {
            Some(Toolbar::INSPECT) => self.toggle_inspector(),
            command => _ = command.inspect(|command| console.run(command)),
        }
        self.scrollback.show(ui, &mut self.quiet);
    }

    /// Shows the status line below the prompt, which says what is being built or what is wrong.
    fn show_status(&mut self, ui: &mut Ui) {
        let (height, visuals) = (ui.text_style_height(&TextStyle::Monospace), ui.visuals().clone());
        let text = |text: &str, ink: Ink| {
            let row = text.trim().lines().next().unwrap_or_default();
            RichText::new(&row[..row.floor_char_boundary(160)])
                .monospace()
                .color(ink.color(&visuals))
        };
        ui.spacing_mut().interact_size.y = height;
        ui.horizontal(|ui| {
            if let Some((source, _)) = self.unanswered.front() {
                ui.add(Spinner::new().size(height));
                // In the game's own window, nothing is drawn while a line runs.
                let state = if self.fills { "Ctrl+C interrupts" } else { "building" };
                ui.add(Label::new(text(&format!("{state} {source}"), Ink::Faint)).truncate());
                return;
            }
            let headline = self.draft.headline(ui);
            headline
                .inspect(|headline| _ = ui.add(Label::new(text(headline, Ink::Error)).truncate()));
            let offered =
                self.suggestion().filter(|_| headline.is_some() || self.prompt.text().is_empty());
            let button = offered.map(|mended| {
                Button::new(text(&format!("Alt+Enter: {mended}"), Ink::Accent))
                    .frame(false)
                    .truncate()
            });
            if button.is_some_and(|button| ui.add(button).clicked()) {
                self.mend();
            }
        });
    }
}

fn is_command(source: &str) -> bool {
    let first = sideline::scan(source).into_iter().find(|(_, syntax)| *syntax != Syntax::Comment);
    first.is_some_and(|(range, _)| source[range].starts_with(':'))
}
