//! Declares the types of rustc's diagnostics, as `--error-format=json` prints them.
//!
//! The crate `cargo_metadata` has these types too, but it depends on `cargo-platform`, whose newest
//! release needs a recent Rust. A game that resolves its own versions would then fail to build.

use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Diagnostic {
    pub message: String,
    pub code: Option<DiagnosticCode>,
    pub level: DiagnosticLevel,
    pub spans: Vec<DiagnosticSpan>,
    pub children: Vec<Diagnostic>,
    pub rendered: Option<String>,
}

impl Diagnostic {
    /// Whether it is about a file that the compiled text reads.
    pub fn is_about_a_file(&self) -> bool {
        let is_in_a_file = |span: &DiagnosticSpan| {
            span.is_primary && span.expansion.is_none() && Path::new(&span.file_name).is_absolute()
        };
        self.message.starts_with("couldn't read") || self.spans.iter().any(is_in_a_file)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct DiagnosticCode {
    pub code: String,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DiagnosticLevel {
    #[serde(rename = "error: internal compiler error")]
    Ice,
    Error,
    Warning,
    FailureNote,
    Note,
    Help,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct DiagnosticSpan {
    pub file_name: String,
    pub byte_start: u32,
    pub byte_end: u32,
    pub line_start: usize,
    pub line_end: usize,
    pub column_start: usize,
    pub column_end: usize,
    pub is_primary: bool,
    pub text: Vec<SpanText>,
    pub label: Option<String>,
    pub suggested_replacement: Option<String>,
    pub expansion: Option<Box<MacroExpansion>>,
}

/// One line of the source that a span covers. Its columns count characters, from 1.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct SpanText {
    pub text: String,
    pub highlight_start: usize,
    pub highlight_end: usize,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct MacroExpansion {
    /// Where the macro was called.
    pub span: DiagnosticSpan,
    pub macro_decl_name: String,
}
