//! Errors and warnings, with their positions in the typed text.

use std::ops::Range;

use serde::{Deserialize, Serialize};
pub use sideline_common::status::{Level, Tone};

/// An error or a warning about a line, a script or a plugin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is an error or a warning.
    pub level: Level,
    /// rustc's code, such as `E0308`, or the name of a lint.
    pub code: Option<String>,
    /// The headline.
    pub message: String,
    /// The file of a script or plugin. `None` for a typed line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line of source on which it starts, counted from 1.
    pub line: usize,
    /// The column at which it starts, counted in characters from 1.
    pub column: usize,
    /// The whole diagnostic as plain text: the headline, the marked source, notes and suggestions.
    pub rendered: String,
    /// The byte range of the typed text that it is about.
    #[serde(skip)]
    pub span: Range<usize>,
    /// The whole typed text with rustc's first suggestion applied.
    #[serde(skip)]
    pub mended: Option<String>,
    /// The byte offset in `rendered` at which each tone starts.
    #[serde(skip)]
    pub(crate) tones: Vec<(usize, Tone)>,
}

impl Diagnostic {
    /// Splits [`Self::rendered`] into pieces, each with the tone to colour it by.
    pub fn toned(&self) -> impl Iterator<Item = (&str, Tone)> {
        let ends = self.tones.iter().skip(1).map(|&(start, _)| start).chain([self.rendered.len()]);
        let pieces = self.tones.iter().zip(ends);
        pieces.filter_map(|(&(start, tone), end)| Some((self.rendered.get(start..end)?, tone)))
    }
}
