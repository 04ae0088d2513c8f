//! A line on its way to the compiler, and back.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::library::LibraryId;
use super::reply::Diagnostic;
use super::scope::Effects;

/// The compiler remembers a line under this number until the runtime releases it.
pub type LineId = u64;

/// A text to build, in the scope that the compiler was last told of.
#[derive(Clone, Serialize, Deserialize)]
pub struct Text {
    pub source: String,
    pub allows_unsafe: bool,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    #[default]
    Line,
    /// It runs in every frame, so nothing that it declares lasts.
    Pin,
    /// It is not to run: rustc is to tell the type of its value.
    Type,
}

/// A line whose library has been loaded.
#[derive(Serialize, Deserialize)]
pub struct BuiltLine {
    pub id: LineId,
    pub library: LibraryId,
    pub source: String,
    /// The values of the literals that the library takes as parameters.
    pub literals: Vec<Literal>,
    /// The top-level statements, by the number that each stores when it starts.
    pub statements: Vec<Range<usize>>,
    /// Its tokens, if the library was compiled from another text with the same tokens.
    pub tokens: Vec<Range<usize>>,
    /// It awaits.
    pub is_task: bool,
    /// False if rustc read more than the text, so that it must be built again next time.
    pub is_reusable: bool,
    /// It uses a variable, an item or a named place of an earlier line.
    pub uses_scope: bool,
    pub effects: Effects,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Serialize, Deserialize)]
pub enum Literal {
    /// In two's complement.
    Integer(u128),
    /// Read at both widths, since rounding twice can give another number.
    Float(f32, f64),
    Bool(bool),
    Text(String),
}

/// A failure of a running line, for the compiler to draw under the line's text.
#[derive(Serialize, Deserialize)]
pub struct RunFailure {
    pub source: String,
    pub headline: String,
    pub span: Range<usize>,
    pub note: Option<String>,
}
