//! The Sideline console as an egui widget. It works in any egui integration.
//!
//! ```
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

mod completions;
mod draft;
mod highlight;
mod history;
mod keys;
mod layout;
mod palette;
mod pins;
mod prompt;
mod quiet;
mod scrollback;
mod value;
mod view;

pub use view::ConsoleView;
