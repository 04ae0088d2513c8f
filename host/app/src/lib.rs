//! The demo's window, as a library so that tests and the benchmark can run its frames without one.

mod camera;
mod controls;
mod hud;
mod paint;
mod screen;
mod setup;
mod story_panel;

pub use screen::Screen;
pub use setup::{furnish, play_frame};
