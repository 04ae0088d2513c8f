//! The widget itself. It is compiled against whichever version of egui its parent module imports.

mod ansi;
mod completions;
mod draft;
mod highlight;
mod history;
mod inspector;
mod keys;
mod layout;
mod palette;
mod pins;
mod playback;
mod prompt;
mod quiet;
mod replay;
mod scrollback;
mod value;
mod view;

use super::{BUTTON, egui, egui_plot, scope_id, unique_id, with_own_id};

pub use view::ConsoleView;
