//! The widget for egui 0.38.

#[path = "widget/mod.rs"]
mod widget;

use egui_0_38 as egui;
use egui_plot_0_39 as egui_plot;

pub use widget::ConsoleView;

const BUTTON: egui::accesskit::Role = egui::accesskit::Role::Button;

fn unique_id(name: &str) -> egui::Id {
    egui::Id::unique(name)
}

fn scope_id(ui: &egui::Ui) -> egui::Id {
    ui.scope_id()
}

fn with_own_id(
    builder: egui::UiBuilder,
    source: impl std::hash::Hash + std::fmt::Debug,
) -> egui::UiBuilder {
    builder.scope_id(egui::Id::unique(source))
}
