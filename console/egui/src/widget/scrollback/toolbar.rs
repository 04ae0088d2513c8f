use super::super::egui::{Align, Button, Id, Layout, RichText, TextEdit, Ui, vec2};

use super::super::palette::Ink;
use super::super::playback::{self, GameState};
use super::rows::{Importance, Rows};

const LEVELS: [(Importance, &str); 4] = [
    (Importance::Debug, "all"),
    (Importance::Info, "info"),
    (Importance::Warning, "warnings"),
    (Importance::Error, "errors"),
];

#[derive(Default)]
pub struct Toolbar {
    pub search: String,
    pub least: Importance,
}

impl Toolbar {
    /// What [`show`](Self::show) returns for the button that is no command.
    pub const INSPECT: &str = "inspect";

    pub fn search_id() -> Id {
        super::super::unique_id("sideline search")
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        rows: &mut Rows,
        playback: Option<GameState>,
    ) -> Option<&'static str> {
        let mut command = None;
        let search_width = (ui.available_width() / 4.0).min(140.0);
        ui.horizontal_wrapped(|ui| {
            ui.add(
                TextEdit::singleline(&mut self.search)
                    .id(Self::search_id())
                    .hint_text("Search")
                    .desired_width(search_width),
            );
            let button = |ui: &mut Ui, name: &str, ink: Ink| {
                ui.add(Button::new(RichText::new(name).color(ink.color(ui.visuals()))).frame(false))
                    .clicked()
            };
            for (level, name) in LEVELS {
                if button(ui, name, if level == self.least { Ink::Accent } else { Ink::Faint }) {
                    self.least = level;
                }
            }
            let row_height = ui.spacing().interact_size.y;
            // The buttons at the right would be painted over the levels.
            if ui.available_size_before_wrap().x
                < row_height * if playback.is_some() { 25.0 } else { 7.0 }
            {
                ui.end_row();
            }
            let rest = vec2(ui.available_size_before_wrap().x, row_height);
            ui.allocate_ui_with_layout(rest, Layout::right_to_left(Align::Center), |ui| {
                let inspects = button(ui, Self::INSPECT, Ink::Accent);
                if button(ui, "clear", Ink::Faint) {
                    *rows = Rows::default();
                }
                if button(ui, "copy", Ink::Faint) {
                    ui.ctx().copy_text(rows.text());
                }
                command = playback.and_then(|playback| playback::show(ui, playback));
                command = command.or(inspects.then_some(Self::INSPECT));
            });
        });
        command
    }
}
