//! The messages that ask the compiler to build a line, and that describe the result.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::library::LibraryId;
use super::reply::Diagnostic;
use super::scope::Effects;

/// Identifies a built line. The compiler remembers the line until the runtime releases this id.
pub type LineId = u64;

/// A text to build, in the scope that the runtime last sent to the compiler.
#[derive(Clone, Serialize, Deserialize)]
pub struct Text {
    pub source: String,
    pub allows_unsafe: bool,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Purpose {
    #[default]
    Line,
    /// The line runs in every frame, so nothing that it declares persists.
    Pin,
    /// The line is not run. rustc only reports the type of its value.
    Type,
    /// The line is a place, and reports a reference to it.
    Place,
    /// It does so with a mutable reference.
    PlaceMut,
    /// The line is not run. It is a tuple of places, and the reply has the schema of their types.
    Schema,
    /// There is no text. The reply has the schema of `self` and the locals, and an item for each.
    Roots,
    /// The text has a type's full path in each row. The reply has an item for each that a line can
    /// write, with that spelling as its detail.
    Spelling,
}

/// A place in a line's text through which it changes the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// The local that it starts from, or `self`. It is `None` for a static or a name of the console's.
    pub root: Option<String>,
    pub text: String,
    /// Whether the text names the same place in a line of its own.
    pub is_repeatable: bool,
    pub write: Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Write {
    Assignment,
    /// If the place is a `Vec`, the line only adds to its end.
    Appending,
    Any,
}

/// A line whose library has been loaded.
#[derive(Serialize, Deserialize)]
pub struct BuiltLine {
    pub id: LineId,
    pub library: LibraryId,
    pub source: String,
    /// The values of the literals that the library takes as parameters.
    pub literals: Vec<Literal>,
    /// The byte ranges of the top-level statements, indexed by the number that each statement
    /// stores when it starts.
    pub statements: Vec<Range<usize>>,
    /// The byte ranges of its tokens, if the library was compiled from another text with the same
    /// tokens.
    pub tokens: Vec<Range<usize>>,
    /// Whether the line contains `.await`, and so runs as a task.
    pub is_task: bool,
    /// False if rustc read more than the text, in which case the line must be rebuilt next time.
    pub is_reusable: bool,
    /// Whether the line uses a variable, an item or a named place of an earlier line.
    pub uses_scope: bool,
    pub effects: Effects,
    /// The sites through which it writes, by the numbers that it reports.
    pub sites: Vec<(usize, Site)>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Serialize, Deserialize)]
pub enum Literal {
    /// The integer's bits, in two's complement.
    Integer(u128),
    /// The literal is parsed at both widths, because rounding twice can give a different number.
    Float(f32, f64),
    Bool(bool),
    Text(String),
}

/// A failure of a running line, for the compiler to render as a diagnostic on the line's text.
#[derive(Serialize, Deserialize)]
pub struct RunFailure {
    pub source: String,
    pub headline: String,
    pub span: Range<usize>,
    pub note: Option<String>,
}

/// The type that rustc inferred for a literal, as far as it limits the literal's values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Width {
    /// A signed integer with this many bits.
    Signed(u32),
    /// An unsigned integer with this many bits.
    Unsigned(u32),
    /// `f32`.
    Single,
    /// The type holds every value of its kind.
    Full,
}
