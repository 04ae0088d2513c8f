//! What was entered, printed and answered.

mod drag;
mod rows;
mod toolbar;

use std::ops::Range;

use super::egui::text::LayoutJob;
use super::egui::{CursorIcon, Label, Rect, ScrollArea, Sense, TextFormat, TextStyle, Ui, Vec2};
use sideline::{Build, Level, Output, OutputKind, Reply, Status};

use self::rows::{Filter, Importance, Role, Row, Rows};
pub use self::toolbar::Toolbar;
use super::ansi::Ansi;
use super::palette::Ink;
use super::quiet::Quiet;
use super::{highlight, value};

const SIGN: &str = "› ";

#[derive(Default)]
pub struct Scrollback {
    rows: Rows,
    toolbar: Toolbar,
    ansi: Ansi,
    jumps_to_end: bool,
    /// The line and the number in it, as they were when the drag began.
    dragged: Option<(String, Range<usize>)>,
}

impl Scrollback {
    pub fn clear(&mut self) {
        self.rows = Rows::default();
    }

    pub fn push_notice(&mut self, text: &str) {
        self.write_rows(text, Ink::Faint, Importance::Info);
    }

    pub fn push_output(&mut self, output: &[Output]) {
        for piece in output {
            let importance = match piece.kind {
                OutputKind::Error => Importance::Error,
                OutputKind::Warn => Importance::Warning,
                OutputKind::Debug => Importance::Debug,
                _ => Importance::Info,
            };
            let usual = Ink::of_output(piece.kind);
            self.ansi.read(&piece.text, |text, ink| {
                self.rows.write(text, ink.unwrap_or(usual), importance)
            });
        }
    }

    pub fn push_exchange(&mut self, source: &str, reply: &Reply) {
        let (source, ms) = (source.trim_end(), reply.elapsed.as_secs_f64() * 1000.0);
        let note =
            describe(reply.build).map_or(String::new(), |how| format!("   {how}, {ms:.0} ms"));
        self.rows.end_row();
        if reply.status == Status::Ok
            && reply.build != Build::None
            && !source.contains(['\n', '\t'])
            && !source.starts_with(':')
            && source.len() < 500
        {
            self.rows.push(line_row(source, &note));
        } else {
            let source = source.replace('\n', "\n  ");
            self.rows.write(SIGN, Ink::Accent, Importance::Info);
            for (range, ink) in highlight::inked(&source) {
                self.rows.write(&source[range], ink, Importance::Info);
            }
            self.rows.write(&note, Ink::Faint, Importance::Info);
            self.rows.end_row();
        }
        self.push_output(&reply.output);
        for diagnostic in &reply.diagnostics {
            let importance = if diagnostic.level == Level::Error {
                Importance::Error
            } else {
                Importance::Warning
            };
            self.rows.end_row();
            diagnostic.toned().for_each(|(text, tone)| {
                self.rows.write(text, Ink::of_tone(tone, diagnostic.level), importance)
            });
        }
        self.rows.end_row();
        reply.value.iter().for_each(|value| self.rows.push(Row::of_value(value, "", 0, false)));
        reply
            .unexplained()
            .inspect(|message| self.write_rows(message, Ink::Error, Importance::Error));
        self.jumps_to_end = true;
    }

    /// Adds the reply to a line that is not itself shown: only its output, and the reason if it
    /// failed.
    pub fn push_quiet(&mut self, reply: &Reply) {
        self.push_output(&reply.output);
        reply
            .message
            .iter()
            .for_each(|message| self.write_rows(message, Ink::Error, Importance::Error));
    }

    /// Returns the command of a button that was clicked.
    pub fn show_toolbar(
        &mut self,
        ui: &mut Ui,
        playback: Option<super::playback::GameState>,
    ) -> Option<&'static str> {
        self.toolbar.show(ui, &mut self.rows, playback)
    }

    pub fn show(&mut self, ui: &mut Ui, quiet: &mut Quiet) {
        let font = TextStyle::Monospace.resolve(ui.style());
        let cell = Vec2::new(
            ui.fonts_mut(|fonts| fonts.glyph_width(&font, '0')),
            ui.text_style_height(&TextStyle::Monospace),
        );
        let columns = ((ui.available_width() / cell.x) as usize).saturating_sub(2);
        let filter = Filter {
            search: self.toolbar.search.to_lowercase(),
            least: self.toolbar.least,
            columns,
        };
        let count = self.rows.wrapped(&filter).len();
        let mut scroll = ScrollArea::vertical()
            .id_salt("scrollback")
            .auto_shrink(false)
            .stick_to_bottom(true)
            .animated(false)
            .min_scrolled_height(0.0);
        if std::mem::take(&mut self.jumps_to_end) {
            scroll = scroll
                .vertical_scroll_offset((count as f32 * cell.y - ui.available_height()).max(0.0));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        scroll.show_rows(ui, cell.y, count, |ui, seen| {
            let wrapped = self.rows.wrapped(&filter);
            let seen: Vec<_> =
                wrapped.range(seen.start.min(count)..seen.end.min(count)).cloned().collect();
            let mut change = None;
            for (number, part) in seen {
                let rect = ui.allocate_space(Vec2::new(ui.available_width(), cell.y)).1;
                change = self
                    .show_row(ui, number, part, rect, cell)
                    .map(|change| (number, change))
                    .or(change);
            }
            match change {
                Some((number, Change::Toggled)) => self.rows.toggle(number),
                Some((number, Change::Dragged(line))) => {
                    self.rows.replace(number, line_row(&line, "   dragged"));
                    quiet.run(line);
                }
                None => {}
            }
        });
    }

    fn show_row(
        &mut self,
        ui: &mut Ui,
        number: usize,
        part: Range<usize>,
        rect: Rect,
        cell: Vec2,
    ) -> Option<Change> {
        let (row, font) = (self.rows.get(number), TextStyle::Monospace.resolve(ui.style()));
        let (mut job, is_last) = (LayoutJob::default(), part.end == row.text.len());
        let mut append = |text: &str, ink: Ink| {
            job.append(text, 0.0, TextFormat::simple(font.clone(), ink.color(ui.visuals())))
        };
        let ends = row.inks.iter().skip(1).map(|&(start, _)| start).chain([row.text.len()]);
        for (&(start, ink), end) in row
            .inks
            .iter()
            .zip(ends)
            .filter(|((start, _), end)| *start < part.end && *end > part.start)
        {
            append(&row.text[start.max(part.start)..end.min(part.end)], ink);
        }
        if is_last && row.repeats > 0 {
            append(&format!("  ×{}", row.repeats + 1), Ink::Faint);
        }
        let mut inside = ui
            .new_child(super::egui::UiBuilder::new().id_salt((number, part.start)).max_rect(rect));
        let folds = matches!(row.role, Role::Value { is_open: Some(_), .. });
        let label = inside.add(Label::new(job).extend().sense(if folds {
            Sense::CLICK
        } else {
            Sense::hover()
        }));
        match &row.role {
            Role::Value { text, .. } => {
                if is_last {
                    value::paint_likeness(
                        ui,
                        Rect::from_min_size(
                            label.rect.right_top() + Vec2::X * 6.0,
                            Vec2::splat(cell.y),
                        ),
                        text,
                    );
                }
                (folds && label.clicked()).then_some(Change::Toggled)
            }
            Role::Line(source) if part.start == 0 => {
                let line = &row.text[source.clone()];
                let seen = drag::numbers(line)
                    .into_iter()
                    .filter(|digits| source.start + digits.end <= part.end);
                seen.enumerate().find_map(|(at, digits)| {
                    let x = |byte: usize| {
                        rect.left()
                            + unicode_width::UnicodeWidthStr::width(
                                &row.text[..source.start + byte],
                            ) as f32
                                * cell.x
                    };
                    let place =
                        Rect::from_x_y_ranges(x(digits.start)..=x(digits.end), rect.y_range());
                    let grip = ui
                        .interact(place, super::scope_id(ui).with((number, at)), Sense::DRAG)
                        .on_hover_cursor(CursorIcon::ResizeHorizontal);
                    if grip.drag_started() {
                        self.dragged = Some((line.to_owned(), digits));
                    }
                    let ((start, digits), way) = self
                        .dragged
                        .clone()
                        .zip(grip.total_drag_delta().filter(|way| way.x.abs() > 2.0))?;
                    Some(drag::dragged(&start, digits, way.x))
                        .filter(|new| new != line)
                        .map(Change::Dragged)
                })
            }
            _ => None,
        }
    }

    fn write_rows(&mut self, text: &str, ink: Ink, importance: Importance) {
        self.rows.end_row();
        self.rows.write(&format!("{text}\n"), ink, importance);
    }
}

enum Change {
    Toggled,
    Dragged(String),
}

fn line_row(source: &str, note: &str) -> Row {
    let mut row = Row {
        importance: Importance::Info,
        role: Role::Line(SIGN.len()..SIGN.len() + source.len()),
        ..Row::default()
    };
    row.push(SIGN, Ink::Accent);
    highlight::inked(source).into_iter().for_each(|(range, ink)| row.push(&source[range], ink));
    row.push(note, Ink::Faint);
    row
}

fn describe(build: Build) -> Option<&'static str> {
    match build {
        Build::Compiled => Some("compiled"),
        Build::Cached => Some("cached"),
        Build::Patched => Some("patched"),
        _ => None,
    }
}
