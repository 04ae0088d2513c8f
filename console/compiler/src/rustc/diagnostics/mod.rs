//! Turns rustc's diagnostics about a generated file into ones about the text that the user wrote.

mod from_rustc;
mod render;
mod wording;

pub use sideline_common::messages::reply::{Diagnostic, Level, Tone};

pub use self::from_rustc::Translator;
pub use self::render::Report;
