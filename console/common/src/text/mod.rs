//! Reads typed text without a parser, so that it also works on text that is not finished.

pub mod command;
pub mod cursor;
pub mod hash;
pub mod limits;
pub mod matching;
pub mod position;
pub mod span_map;
pub mod syntax;
