//! Keeps the rows in view up to date with the game, and draws them.

use std::time::Duration;

use sideline::inspection::{Listing, Node, Query};
use sideline::{Endpoint, Pending, Request};

use super::super::egui::{Label, RichText, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};
use super::super::palette::Ink;

/// How often the same rows are asked for again.
const REFRESH: Duration = Duration::from_millis(50);

pub const INDENT: f32 = 12.0;

#[derive(Default)]
pub struct Tree {
    pub query: Query,
    pub listing: Listing,
    /// Why the last query has failed.
    pub failure: Option<String>,
    pub has_answer: bool,
    /// The last query that was sent, and when.
    sent: Option<(Query, f64)>,
    pending: Option<Pending>,
}

impl Tree {
    /// Call this in every frame in which the tree is shown.
    pub fn follow(&mut self, ui: &Ui, console: &mut dyn Endpoint) {
        if let Some(reply) = self.pending.as_ref().and_then(Pending::try_take) {
            (self.pending, self.failure, self.has_answer) = (None, reply.message, true);
            // Rows do not vanish while their code is built again.
            let listing = reply.listing.map(|it| *it).unwrap_or_default();
            if listing.is_partial && listing.total == 0 {
                self.listing.is_partial = true;
            } else {
                self.listing = listing;
            }
        }
        let now = ui.input(|input| input.time);
        let is_due =
            |(query, at): &(Query, f64)| *query != self.query || now - at >= REFRESH.as_secs_f64();
        if self.pending.is_none() && self.sent.as_ref().is_none_or(is_due) {
            self.pending = Some(console.submit(Request::Inspect(self.query.clone().into())));
            self.sent = Some((self.query.clone(), now));
        }
        ui.ctx().request_repaint_after(if self.pending.is_some() { REFRESH / 5 } else { REFRESH });
    }

    pub fn toggle(&mut self, node: &Node) {
        if !self.query.open.remove(&node.id) {
            self.query.open.insert(node.id.clone());
        }
    }

    /// Shows the start of a row: its arrow and its label. Returns whether the label was clicked.
    pub fn show_heading(&mut self, ui: &mut Ui, node: &Node, width: f32) -> bool {
        let start = ui.cursor().left();
        ui.add_space(node.depth.min(16) as f32 * INDENT);
        let (square, arrow) = ui.allocate_exact_size(vec2(INDENT, INDENT), Sense::click());
        if node.has_parts {
            let is_open = self.query.open.contains(&node.id);
            let corners = if is_open {
                [(-4.0, -2.0), (4.0, -2.0), (0.0, 3.0)]
            } else {
                [(-2.0, -4.0), (3.0, 0.0), (-2.0, 4.0)]
            };
            let corners = corners.map(|(x, y)| square.center() + vec2(x, y)).to_vec();
            ui.painter().add(Shape::convex_polygon(
                corners,
                Ink::Faint.color(ui.visuals()),
                Stroke::NONE,
            ));
            let verb = if is_open { "close" } else { "open" };
            arrow.widget_info(|| {
                WidgetInfo::labeled(super::super::BUTTON, true, format!("{verb} {}", node.label))
            });
        }
        let ink = if node.is_tuned { Ink::Accent } else { Ink::Plain };
        let text = RichText::new(&node.label).monospace().color(ink.color(ui.visuals()));
        // A long label takes room from the value, but never all of it.
        let room = (ui.available_width() - 90.0).max(30.0);
        let label = ui.scope(|ui| {
            ui.set_max_width(room);
            ui.add(Label::new(text).truncate().selectable(false).sense(Sense::click()))
        });
        ui.add_space((start + width - ui.cursor().left()).max(0.0));
        if node.has_parts && (arrow.clicked() || label.inner.double_clicked()) {
            self.toggle(node);
        }
        label.inner.clicked()
    }
}

pub fn show_summary(ui: &mut Ui, summary: &str) {
    let text = RichText::new(summary).monospace().color(Ink::Faint.color(ui.visuals()));
    ui.add(Label::new(text).truncate().selectable(false));
}
