use super::super::egui::{Align, Button, Id, Layout, RichText, TextEdit, Ui};

use super::super::palette::Ink;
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
    pub fn search_id() -> Id {
        super::super::unique_id("sideline search")
    }

    pub fn show(&mut self, ui: &mut Ui, rows: &mut Rows) {
        ui.horizontal(|ui| {
            ui.add(
                TextEdit::singleline(&mut self.search)
                    .id(Self::search_id())
                    .hint_text("Search")
                    .desired_width(140.0),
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
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if button(ui, "clear", Ink::Faint) {
                    *rows = Rows::default();
                }
                if button(ui, "copy", Ink::Faint) {
                    ui.ctx().copy_text(rows.text());
                }
            });
        });
    }
}
