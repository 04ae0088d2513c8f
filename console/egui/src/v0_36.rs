//! The widget for egui 0.36, which is the version that bevy_egui uses.

#[path = "widget/mod.rs"]
mod widget;

use egui_0_36 as egui;
use egui_plot_0_37 as egui_plot;

pub use widget::ConsoleView;

const BUTTON: egui::WidgetType = egui::WidgetType::Button;

fn unique_id(name: &str) -> egui::Id {
    egui::Id::new(name)
}

fn scope_id(ui: &egui::Ui) -> egui::Id {
    ui.id()
}

fn with_own_id(
    builder: egui::UiBuilder,
    source: impl std::hash::Hash + std::fmt::Debug,
) -> egui::UiBuilder {
    builder.id(egui::Id::new(source))
}
