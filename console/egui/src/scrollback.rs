//! What was entered, printed and answered.

use std::collections::VecDeque;

use egui::text::LayoutJob;
use egui::{Label, ScrollArea, TextFormat, TextStyle, Ui};
use sideline::{Build, Output, Reply};

use crate::palette::Ink;

const MOST_ROWS: usize = 2000;

/// A longer row goes on in the next, so that no frame lays out much more than a screenful.
const LONGEST_ROW: usize = 2000;

#[derive(Default)]
struct Row {
    pieces: Vec<(String, Ink)>,
    length: usize,
    /// As it was when last on screen, wrapping included.
    height: Option<f32>,
}

#[derive(Default)]
pub struct Scrollback {
    rows: VecDeque<Row>,
    /// Whether the last row has had no newline yet.
    is_row_open: bool,
    jumps_to_end: bool,
}

impl Scrollback {
    pub fn push_notice(&mut self, text: &str) {
        self.write_rows(text, Ink::Faint);
    }

    pub fn push_output(&mut self, output: &[Output]) {
        for piece in output {
            self.write(&piece.text, Ink::of_output(piece.kind));
        }
    }

    pub fn push_exchange(&mut self, source: &str, reply: &Reply) {
        self.is_row_open = false;
        self.write("› ", Ink::Accent);
        let source = source.trim_end().replace('\n', "\n  ");
        for (range, ink) in crate::highlight::inked(&source) {
            self.write(&source[range], ink);
        }
        if let Some(how) = describe(reply.build) {
            self.write(
                &format!("   {how}, {:.0} ms", reply.elapsed.as_secs_f64() * 1000.0),
                Ink::Faint,
            );
        }
        self.is_row_open = false;
        self.push_output(&reply.output);
        for diagnostic in &reply.diagnostics {
            self.is_row_open = false;
            for (text, tone) in diagnostic.toned() {
                self.write(text, Ink::of_tone(tone, diagnostic.level));
            }
        }
        match (&reply.value, reply.unexplained()) {
            (Some(value), _) => self.write_rows(value, Ink::Value),
            (_, Some(message)) => self.write_rows(message, Ink::Error),
            _ => {}
        }
        self.is_row_open = false;
        self.jumps_to_end = true;
    }

    /// Lays out only the rows that can be seen. `footer` goes below the last.
    pub fn show(&mut self, ui: &mut Ui, footer: impl FnOnce(&mut Ui)) {
        let font = TextStyle::Monospace.resolve(ui.style());
        let usual_height = ui.text_style_height(&TextStyle::Monospace);
        let scroll = ScrollArea::vertical()
            .id_salt("scrollback")
            .auto_shrink(false)
            .stick_to_bottom(true)
            .animated(false);
        scroll.min_scrolled_height(0.0).show_viewport(ui, |ui, viewport| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let (mut top, mut skipped) = (0.0, 0.0);
            for (number, row) in self.rows.iter_mut().enumerate() {
                let height = row.height.unwrap_or(usual_height);
                if top + height < viewport.top() || top > viewport.bottom() {
                    skipped += height;
                } else {
                    ui.add_space(std::mem::take(&mut skipped));
                    let mut job = LayoutJob::default();
                    job.wrap.break_anywhere = row.length > 200;
                    for (text, ink) in &row.pieces {
                        job.append(
                            text,
                            0.0,
                            TextFormat::simple(font.clone(), ink.color(ui.visuals())),
                        );
                    }
                    let shown = ui.push_id(number, |ui| ui.add(Label::new(job).wrap()));
                    row.height = Some(shown.inner.rect.height());
                }
                top += row.height.unwrap_or(usual_height);
            }
            ui.add_space(skipped);
            footer(ui);
            if std::mem::take(&mut self.jumps_to_end) {
                ui.scroll_to_cursor(Some(egui::Align::BOTTOM));
            }
        });
    }

    fn write_rows(&mut self, text: &str, ink: Ink) {
        self.is_row_open = false;
        self.write(text, ink);
        self.is_row_open = false;
    }

    fn write(&mut self, text: &str, ink: Ink) {
        // Of a flood, only the end would stay.
        let kept_from = text.rmatch_indices('\n').nth(MOST_ROWS).map_or(0, |(at, _)| at);
        for piece in text[kept_from..].split_inclusive('\n') {
            let mut rest = piece.trim_end_matches(['\r', '\n']);
            loop {
                let row = self.open_row();
                let (fits, more) =
                    rest.split_at(rest.floor_char_boundary(LONGEST_ROW - row.length));
                row.length += fits.len();
                match row.pieces.last_mut() {
                    Some((last, last_ink)) if *last_ink == ink => last.push_str(fits),
                    _ => row.pieces.push((fits.to_owned(), ink)),
                }
                rest = more;
                self.is_row_open = rest.is_empty() && !piece.ends_with('\n');
                if rest.is_empty() {
                    break;
                }
            }
        }
    }

    fn open_row(&mut self) -> &mut Row {
        if !self.is_row_open {
            if self.rows.len() == MOST_ROWS {
                self.rows.pop_front();
            }
            self.rows.push_back(Row::default());
        }
        self.rows.back_mut().expect("a row was open, or has just been added")
    }
}

fn describe(build: Build) -> Option<&'static str> {
    match build {
        Build::Compiled => Some("compiled"),
        Build::Cached => Some("cached"),
        Build::Patched => Some("patched"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(scrollback: &Scrollback) -> Vec<String> {
        scrollback
            .rows
            .iter()
            .map(|row| row.pieces.iter().map(|(text, _)| &**text).collect())
            .collect()
    }

    #[test]
    fn pieces_make_rows() {
        let mut scrollback = Scrollback::default();
        for piece in ["a", "b\r\n\nc", "d\n"] {
            scrollback.write(piece, Ink::Plain);
        }
        assert_eq!(texts(&scrollback), ["ab", "", "cd"]);
    }

    #[test]
    fn rows_are_bounded_in_number_and_length() {
        let mut scrollback = Scrollback::default();
        scrollback.write(&"spam\n".repeat(MOST_ROWS * 3), Ink::Plain);
        scrollback.write(&"ö".repeat(LONGEST_ROW), Ink::Plain);
        let texts = texts(&scrollback);
        assert_eq!(texts.len(), MOST_ROWS);
        assert_eq!(
            texts[MOST_ROWS - 3..].iter().map(String::len).collect::<Vec<_>>(),
            [4, LONGEST_ROW, LONGEST_ROW]
        );
    }
}
