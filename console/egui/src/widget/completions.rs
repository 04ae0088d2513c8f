//! The list of completions at the cursor.

use std::ops::Range;

use super::egui::{Align2, Area, Frame, Label, Order, Pos2, RichText, Sense, TextWrapMode, Ui};
use sideline::{Endpoint, Pending, Request};

use super::palette::Ink;

const MOST_ROWS: usize = 8;
const WIDTH: f32 = 520.0;

struct Item {
    label: String,
    detail: String,
    doc: String,
    /// The range of the text that this item replaces.
    span: Range<usize>,
}

#[derive(Default)]
pub struct Completions {
    /// The text before the cursor for which the items were requested.
    asked: String,
    pending: Option<Pending>,
    items: Vec<Item>,
    selected: usize,
    /// Whether the arrow keys have been used. If so, Enter accepts the item instead of running the
    /// line.
    has_moved: bool,
    /// Whether this is a history search, which lists the past lines that contain the text.
    is_searching: bool,
}

impl Completions {
    pub fn is_open(&self) -> bool {
        !self.items.is_empty()
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    pub fn takes_enter(&self) -> bool {
        self.is_open() && self.has_moved
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    /// Requests completions after something was typed. Until the reply arrives, the current list is
    /// filtered instead.
    pub fn ask(&mut self, before: &str, console: &mut dyn Endpoint) {
        let goes_on = before.starts_with(&self.asked);
        self.items.retain_mut(|item| {
            item.span.end = before.len();
            goes_on && item.label.to_lowercase().contains(&before[item.span.clone()].to_lowercase())
        });
        (self.asked, self.selected, self.has_moved) = (before.to_owned(), 0, false);
        self.pending = Some(console.submit(Request::Complete(before.to_owned())));
    }

    pub fn is_searching(&self) -> bool {
        self.is_searching
    }

    pub fn search(&mut self, text: &str, history: &[String]) {
        let (wanted, mut seen) = (text.to_lowercase(), std::collections::HashSet::new());
        let found = history
            .iter()
            .rev()
            .filter(|line| line.to_lowercase().contains(&wanted) && seen.insert(*line));
        let items = found.map(|line| Item {
            label: line.clone(),
            detail: String::new(),
            doc: String::new(),
            span: 0..text.len(),
        });
        *self = Self {
            asked: text.into(),
            items: items.collect(),
            has_moved: true,
            is_searching: true,
            ..Self::default()
        };
    }

    /// Call this in every frame. It closes the list when the cursor moves away.
    pub fn follow(&mut self, before: &str, ui: &Ui) {
        if before != self.asked && !self.is_searching {
            return self.close();
        }
        let Some(pending) = &self.pending else { return };
        ui.ctx().request_repaint();
        if let Some(reply) = pending.try_take() {
            let items = reply.items.into_iter().flatten().map(|item| {
                let detail = if item.detail.is_empty() { item.kind.into() } else { item.detail };
                Item { label: item.label, detail, doc: item.doc, span: item.span }
            });
            (self.items, self.pending) = (items.collect(), None);
            // A complete word needs no list, and an open list would capture the Up key.
            if matches!(&self.items[..], [only] if before.get(only.span.clone()) == Some(&only.label))
            {
                self.items.clear();
            }
            self.selected = self.selected.min(self.items.len().saturating_sub(1));
        }
    }

    pub fn move_by(&mut self, step: isize) {
        self.selected =
            (self.selected + self.items.len()).wrapping_add_signed(step) % self.items.len();
        self.has_moved = true;
    }

    /// Inserts the selected item into the text, and returns the byte offset after it.
    pub fn accept(&mut self, text: &mut String) -> Option<usize> {
        let Self { items, selected, asked, .. } = std::mem::take(self);
        let item = items.get(selected).filter(|_| text.starts_with(&asked))?;
        text.replace_range(item.span.clone(), &item.label);
        Some(item.span.start + item.label.len())
    }

    /// Shows the list above `corner`, and returns whether an item was clicked.
    pub fn show(&mut self, ui: &Ui, corner: Pos2) -> bool {
        let Some(selected) = self.items.get(self.selected) else { return false };
        let first = (self.selected + 1).saturating_sub(MOST_ROWS);
        let area = Area::new(super::unique_id("sideline completions"))
            .order(Order::Foreground)
            .fade_in(false);
        let mut clicked = None;
        area.pivot(Align2::LEFT_BOTTOM).fixed_pos(corner).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 40.0));
                ui.spacing_mut().item_spacing.y = 1.0;
                let visuals = ui.visuals().clone();
                let text = |text: &str, ink: Ink| {
                    RichText::new(text).monospace().color(ink.color(&visuals))
                };
                if !selected.doc.is_empty() {
                    ui.label(RichText::new(&selected.doc).color(Ink::Plain.color(&visuals)));
                    ui.separator();
                }
                for (at, item) in self.items.iter().enumerate().skip(first).take(MOST_ROWS) {
                    let fill = if at == self.selected { 0.25 } else { 0.0 };
                    let row = Frame::NONE
                        .fill(Ink::Accent.color(&visuals).gamma_multiply(fill))
                        .show(ui, |ui| {
                            ui.horizontal(|ui| {
                                ui.take_available_width();
                                ui.style_mut().interaction.selectable_labels = false;
                                let label = item.label[..item.label.floor_char_boundary(200)]
                                    .replace('\n', " ");
                                ui.add(Label::new(text(&label, Ink::Strong)).truncate());

                                ui.add(
                                    Label::new(text(&item.detail, Ink::Faint))
                                        .wrap_mode(TextWrapMode::Truncate),
                                );
                            })
                        });
                    clicked =
                        clicked.or(row.response.interact(Sense::CLICK).clicked().then_some(at));
                }
                if self.items.len() > MOST_ROWS {
                    ui.label(text(
                        &format!("{} of {}", self.selected + 1, self.items.len()),
                        Ink::Faint,
                    ));
                }
            })
        });
        clicked.inspect(|&at| self.selected = at).is_some()
    }
}
