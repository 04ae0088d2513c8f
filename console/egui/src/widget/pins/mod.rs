//! Shows watches, plots and tweaks in a corner, whether or not the console is open.

mod graph;

use std::collections::HashMap;

use super::egui::{
    Align, Align2, Area, Button, Frame, Label, Layout, Panel, RichText, ScrollArea, Sense,
    TextWrapMode, Ui, Vec2, WidgetInfo,
};
use sideline::{Endpoint, Pin, PinKind};

use self::graph::Graph;
use super::inspector::Tweak;
use super::palette::{self, Ink};
use super::quiet::Quiet;
use super::value;

const WIDTH: f32 = 300.0;
const LONGEST_SHOWN: usize = 240;

#[derive(Default)]
pub struct Pins {
    graphs: HashMap<u32, Graph>,
    tweaks: HashMap<u32, Tweak>,
}

impl Pins {
    /// Shows the pins in a corner of the free part of `ui`. Returns whether the pointer is over
    /// them.
    pub fn show_over(&mut self, ui: &Ui, quiet: &mut Quiet, console: &mut dyn Endpoint) -> bool {
        if console.pins().is_empty() {
            return false;
        }
        let free = ui.available_rect_before_wrap();
        let area = Area::new(super::unique_id("sideline pins"))
            .pivot(Align2::RIGHT_TOP)
            .fixed_pos(free.right_top() + Vec2::new(-8.0, 34.0));
        let shown = area.show(ui.ctx(), |ui| {
            frame(ui).corner_radius(6).show(ui, |ui| {
                ui.set_width(WIDTH.min(free.width() * 0.6));
                self.list(ui, (free.height() - 60.0).max(40.0), quiet, console);
            });
        });
        shown.response.contains_pointer()
    }

    /// Shows the pins in a separate panel.
    pub fn show_beside(
        &mut self,
        ui: &mut Ui,
        quiet: &mut Quiet,
        console: &mut dyn Endpoint,
    ) -> bool {
        if console.pins().is_empty() {
            return false;
        }
        let panel = Panel::right("sideline pins").frame(frame(ui)).resizable(false);
        let panel = panel.exact_size(WIDTH.min(ui.available_width() * 0.5));
        let shown = panel.show(ui, |ui| self.list(ui, ui.available_height(), quiet, console));
        shown.response.contains_pointer()
    }

    fn list(&mut self, ui: &mut Ui, height: f32, quiet: &mut Quiet, console: &mut dyn Endpoint) {
        self.graphs.retain(|id, _| console.pins().iter().any(|pin| pin.id == *id));
        self.tweaks.retain(|id, _| console.pins().iter().any(|pin| pin.id == *id));
        palette::darken_controls(ui);
        // A row that is too wide would widen the frame, which then covers the console.
        ui.set_max_width(ui.available_width());
        ui.style_mut().wrap_mode = Some(TextWrapMode::Wrap);
        let mut command = None;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            for pin in &console.pins().to_vec() {
                ui.push_id(pin.id, |ui| {
                    command = header(ui, pin).or(command.take());
                    self.body(ui, pin, quiet, console);
                });
            }
        });
        command.inspect(|command| console.run(command));
        ui.ctx().request_repaint();
    }

    fn body(&mut self, ui: &mut Ui, pin: &Pin, quiet: &mut Quiet, console: &mut dyn Endpoint) {
        let text = |text: &str, ink: Ink| {
            RichText::new(&text[..text.floor_char_boundary(LONGEST_SHOWN)])
                .monospace()
                .color(ink.color(ui.visuals()))
        };
        match (&pin.failure, pin.value.as_deref(), pin.kind) {
            (Some(failure), ..) => _ = ui.label(text(failure, Ink::Error)),
            (_, None, _) | (_, _, PinKind::Each) => {}
            (_, Some(value), PinKind::Tweak) => {
                let tweak = self.tweaks.entry(pin.id).or_default();
                match pin.is_paused {
                    true => _ = ui.label(text(value, Ink::Faint)),
                    false => tweak.show(ui, (&pin.source, value), quiet, console),
                }
            }
            (_, Some(value), kind) => {
                let shown = text(value, if pin.is_paused { Ink::Faint } else { Ink::Value });
                ui.horizontal_wrapped(|ui| {
                    ui.label(shown);
                    let square = ui.allocate_exact_size(Vec2::splat(14.0), Sense::hover()).0;
                    value::paint_likeness(ui, square, value);
                });
                if kind == PinKind::Plot {
                    self.graphs
                        .entry(pin.id)
                        .or_default()
                        .show(ui, (!pin.is_paused).then_some(value));
                }
            }
        }
        ui.add_space(2.0);
    }
}

fn frame(ui: &Ui) -> Frame {
    Frame::NONE.fill(palette::background(ui.visuals())).inner_margin(8)
}

/// Shows a pin's header. If one of its buttons was clicked, returns that button's command.
fn header(ui: &mut Ui, pin: &Pin) -> Option<String> {
    let mut clicked = None;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let toggle = if pin.is_paused { ("resume", "resume") } else { ("pause", "pause") };
            for (face, command) in [("×", "unwatch"), toggle] {
                let button = ui.add(
                    Button::new(RichText::new(face).color(Ink::Faint.color(ui.visuals())))
                        .small()
                        .frame(false),
                );
                button.widget_info(|| {
                    WidgetInfo::labeled(super::BUTTON, true, format!("{command} {}", pin.source))
                });
                clicked = clicked.or(button.clicked().then_some(command));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let source = &pin.source[..pin.source.floor_char_boundary(LONGEST_SHOWN)];
                ui.add(
                    Label::new(
                        RichText::new(source).monospace().color(Ink::Plain.color(ui.visuals())),
                    )
                    .truncate(),
                );
            });
        });
    });
    clicked.map(|command| format!(":{command} {}", pin.id))
}
