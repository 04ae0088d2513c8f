//! The Sideline console as an egui widget. It works with any integration of egui 0.38. Enable the
//! feature `egui-0-36` to use it with egui 0.36.
//!
//! ```
//! # use egui_0_38 as egui;
//! fn frame<Game: 'static>(
//!     ui: &mut egui::Ui,
//!     game: &mut Game,
//!     console: &mut sideline::Console<Game>,
//!     view: &mut sideline_egui::ConsoleView,
//! ) {
//!     console.update(game, ui.input(|input| input.stable_dt));
//!     view.show(ui, console);
//! }
//! ```

#![allow(clippy::duplicate_mod, reason = "the widget is built once for each version of egui")]

#[cfg(feature = "egui-0-36")]
pub mod v0_36;
#[cfg(feature = "egui-0-38")]
mod v0_38;

#[cfg(feature = "egui-0-38")]
pub use v0_38::ConsoleView;
