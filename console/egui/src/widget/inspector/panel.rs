//! The inspector beside the prompt: a search field, the tree, and what can be done with one node.

use sideline::Endpoint;
use sideline::inspection::{Node, NodeId};

use super::super::egui::{
    Align, Button, Frame, Id, Label, Layout, Margin, Panel, Rect, RichText, ScrollArea, Spinner,
    TextEdit, TextStyle, Ui, UiBuilder, WidgetInfo, vec2,
};
use super::super::palette::{self, Ink};
use super::super::quiet::Quiet;
use super::controls;
use super::tree::{Tree, show_summary};

/// How many rows are fetched on each side of those in view, so that a slow scroll shows no gaps.
const SPARE_ROWS: usize = 10;

/// The width that the toolbar of the scrollback needs.
const LEFT_TO_PROMPT: f32 = 450.0;

#[derive(Default)]
pub struct Inspector {
    pub is_open: bool,
    pub takes_focus: bool,
    tree: Tree,
    selected: Option<Node>,
}

pub enum Action {
    /// A command, which is shown in the scrollback like a typed one.
    Run(String),
    Insert(String),
}

impl Inspector {
    pub fn search_id() -> Id {
        super::super::unique_id("sideline inspector search")
    }

    /// Takes the right side of `ui`, if it is open.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        quiet: &mut Quiet,
        console: &mut dyn Endpoint,
    ) -> Option<Action> {
        if !self.is_open {
            return None;
        }
        let (width, frame) =
            (ui.available_width(), Frame::NONE.inner_margin(Margin { left: 10, ..Margin::ZERO }));
        let panel = Panel::right("sideline inspector").frame(frame).resizable(true);
        let panel = panel
            .default_size((width * 0.44).min(620.0))
            .size_range(width * 0.2..=(width - LEFT_TO_PROMPT).max(width * 0.4));
        let shown = panel.show(ui, |ui| {
            let content = UiBuilder::new().max_rect(ui.available_rect_before_wrap());
            ui.take_available_space();
            let ui = &mut ui.new_child(content);
            palette::darken_controls(ui);
            let above = self.show_toolbar(ui);
            let footer = Panel::bottom("sideline inspector footer")
                .frame(Frame::NONE.inner_margin(Margin { top: 4, ..Margin::ZERO }));
            let below = footer.resizable(false).show(ui, |ui| self.show_footer(ui)).inner;
            self.show_rows(ui, quiet);
            above.or(below)
        });
        self.tree.follow(ui, console);
        shown.inner
    }

    fn show_toolbar(&mut self, ui: &mut Ui) -> Option<Action> {
        let row = ui.allocate_ui_with_layout(
            vec2(ui.available_width(), ui.spacing().interact_size.y),
            Layout::right_to_left(Align::Center),
            |ui| {
                let clicked = ["changes", "redo", "undo"]
                    .map(|name| button(ui, name, name, true).then(|| format!(":{name}")));
                if self.tree.listing.is_partial || !self.tree.has_answer {
                    ui.add(Spinner::new().size(12.0));
                }
                let search = TextEdit::singleline(&mut self.tree.query.search)
                    .id(Self::search_id())
                    .hint_text("Find a name");
                let search = ui.add(search.desired_width(ui.available_width() - 8.0));
                std::mem::take(&mut self.takes_focus).then(|| search.request_focus());
                clicked.into_iter().flatten().next()
            },
        );
        row.inner.map(Action::Run)
    }

    fn show_footer(&mut self, ui: &mut Ui) -> Option<Action> {
        let row = ui.allocate_ui_with_layout(
            vec2(ui.available_width(), ui.spacing().interact_size.y),
            Layout::right_to_left(Align::Center),
            |ui| {
                let Some(node) = &self.selected else {
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        show_summary(ui, "Click a name, or drag a number.")
                    });
                    return None;
                };
                let (place, target) = (node.place.as_ref(), node.target.as_ref());
                let run = |command: &str, place: Option<&String>| {
                    place.map(|it| Action::Run(format!(":{command} {it}")))
                };
                let actions = [
                    ("keep", run("keep", target)),
                    ("reset", run("changes reset", target.filter(|_| node.is_tuned))),
                    ("copy", target.or(place).cloned().map(Action::Insert)),
                    ("tweak", run("tweak", target)),
                    ("plot", run("plot", place)),
                    ("watch", run("watch", place)),
                ];
                let clicked = actions.map(|(name, action)| {
                    let is_clicked =
                        button(ui, name, &format!("{name} {}", node.label), action.is_some());
                    action.filter(|_| is_clicked)
                });
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    show_summary(ui, &node.type_name)
                });
                clicked.into_iter().flatten().next()
            },
        );
        row.inner
    }

    fn show_rows(&mut self, ui: &mut Ui, quiet: &mut Quiet) {
        let listing = std::mem::take(&mut self.tree.listing);
        if let Some(failure) = &self.tree.failure {
            ui.add(Label::new(
                RichText::new(failure).monospace().color(Ink::Error.color(ui.visuals())),
            ));
        } else if listing.total == 0 && !listing.is_partial && self.tree.has_answer {
            show_summary(ui, "No name is like that.");
        }
        let height = ui.text_style_height(&TextStyle::Monospace) + 4.0;
        (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) =
            (vec2(4.0, 1.0), height);
        let scroll = ScrollArea::vertical()
            .id_salt(("sideline tree", &self.tree.query.search))
            .auto_shrink(false);
        scroll.min_scrolled_height(0.0).show_rows(ui, height, listing.total, |ui, rows| {
            let query = &mut self.tree.query;
            (query.first, query.count) =
                (rows.start.saturating_sub(SPARE_ROWS), rows.len().max(30) + 2 * SPARE_ROWS);
            for row in rows {
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
                if let Some(node) =
                    row.checked_sub(listing.first).and_then(|at| listing.nodes.get(at))
                {
                    self.show_row(ui, rect, node, quiet);
                }
            }
        });
        self.tree.listing = listing;
    }

    fn show_row(&mut self, ui: &mut Ui, rect: Rect, node: &Node, quiet: &mut Quiet) {
        let is_selected = self.selected.as_ref().is_some_and(|it| it.id == node.id);
        if is_selected {
            ui.painter().rect_filled(
                rect,
                3.0,
                Ink::Accent.color(ui.visuals()).gamma_multiply(0.16),
            );
        }
        // A row keeps its id while others come and go above it, so that a drag goes on.
        let id: (&str, &NodeId, usize) = ("sideline row", &node.id, node.depth);
        let row = super::super::with_own_id(UiBuilder::new(), id)
            .max_rect(rect)
            .layout(Layout::left_to_right(Align::Center));
        let ui = &mut ui.new_child(row);
        // What a search has found is labelled with its whole path.
        let share = if self.tree.query.search.is_empty() { 0.42 } else { 0.62 };
        let mut is_touched = self.tree.show_heading(ui, node, rect.width().min(620.0) * share);
        match node.control.as_ref().zip(node.target.as_ref()) {
            Some((control, target)) => {
                let line = controls::show(ui, (target, &node.label), control, &node.summary);
                is_touched |= line.map(|line| quiet.run(line)).is_some();
            }
            None => show_summary(ui, &node.summary),
        }
        if is_touched || is_selected {
            self.selected = Some(node.clone());
        }
    }
}

fn button(ui: &mut Ui, face: &str, description: &str, is_enabled: bool) -> bool {
    let ink = if is_enabled { Ink::Accent } else { Ink::Faint };
    let button = ui.add_enabled(
        is_enabled,
        Button::new(RichText::new(face).color(ink.color(ui.visuals()))).frame(false),
    );
    button.widget_info(|| WidgetInfo::labeled(super::super::BUTTON, is_enabled, description));
    button.clicked()
}
