//! The compiler's answer to a question. The runtime converts these types to the public ones of the
//! same names.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::schema::Schema;
pub use crate::status::{Build, Level, Status, Tone};
use crate::text::matching::{SCATTERED, likeness};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub status: Status,
    pub value: Option<String>,
    pub message: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub build: Build,
    pub items: Option<Vec<Completion>>,
    pub schema: Option<Box<Schema>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub level: Level,
    pub code: Option<String>,
    pub message: String,
    pub file: Option<String>,
    pub line: usize,
    pub column: usize,
    pub rendered: String,
    pub span: Range<usize>,
    pub mended: Option<String>,
    pub tones: Vec<(usize, Tone)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub label: String,
    pub kind: String,
    pub detail: String,
    pub doc: String,
    pub span: Range<usize>,
}

impl Reply {
    pub fn failed(status: Status, message: impl ToString) -> Self {
        Self { status, message: Some(message.to_string()), ..Self::default() }
    }

    /// Makes a reply with the completions from `all` that have the `begun` part of the text in them.
    pub fn offering(mut all: Vec<Completion>, text: &str, begun: Range<usize>) -> Self {
        let typed = &text[begun.clone()];
        // One letter is inside nearly every name.
        let worst = if typed.chars().count() > 1 { SCATTERED - 1 } else { 1 };
        let rank = |item: &Completion| likeness(typed, &item.label).filter(|&rank| rank <= worst);
        all.retain(|item| rank(item).is_some());
        all.sort_by_cached_key(|item| {
            (rank(item).max(Some(1)), !item.label.starts_with(typed), item.label != typed)
        });
        let mut seen = HashSet::new();
        all.retain(|item| seen.insert(item.label.clone()));
        for item in &mut all {
            item.doc = item.doc.split("\n\n").next().unwrap_or_default().replace('\n', " ");
            item.span = begun.clone();
        }
        Self { items: Some(all), ..Self::default() }
    }
}

impl Diagnostic {
    /// Makes a warning that refers to no particular part of the text.
    pub fn warning(message: &str) -> Self {
        Self {
            level: Level::Warning,
            code: None,
            message: message.into(),
            file: None,
            line: 1,
            column: 1,
            rendered: format!("warning: {message}"),
            span: 0..0,
            mended: None,
            tones: vec![(0, Tone::Severity), ("warning".len(), Tone::Headline)],
        }
    }
}

impl Completion {
    pub fn new(
        label: impl Into<String>,
        kind: &str,
        detail: impl Into<String>,
        doc: impl Into<String>,
    ) -> Self {
        let (label, detail, doc) = (label.into(), detail.into(), doc.into());
        Self { label, kind: kind.into(), detail, doc, span: 0..0 }
    }
}
