#![expect(missing_docs, reason = "docs/protocol.md describes the fields")]

use std::fmt;

use serde::Deserialize;

/// The result of a request, as a client reads it.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Answer {
    pub status: String,
    pub value: Option<String>,
    pub output: String,
    pub message: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub build: String,
    #[serde(default)]
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Item {
    pub label: String,
    pub kind: String,
    pub detail: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Diagnostic {
    pub level: String,
    pub code: Option<String>,
    pub message: String,
    pub file: Option<String>,
    pub line: usize,
    pub column: usize,
    pub rendered: String,
}

impl Answer {
    /// Panics unless it has that status, and a message with each of the `parts`.
    #[track_caller]
    pub fn assert_fails(&self, status: &str, parts: &[&str]) {
        let message = self.message.as_deref().unwrap_or_default();
        assert!(
            self.status == status && parts.iter().all(|part| message.contains(part)),
            "{self:#?}"
        );
    }
}

/// As a prompt would show it.
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.output.lines().try_for_each(|row| writeln!(f, "{}", format!("| {row}").trim_end()))?;
        if let Some(message) = &self.message {
            writeln!(f, "{}: {message}", self.status)?;
        }
        let mut rows = self.diagnostics.iter().flat_map(|diagnostic| diagnostic.rendered.lines());
        rows.try_for_each(|row| writeln!(f, "{}", row.trim_end()))?;
        self.value.iter().try_for_each(|value| writeln!(f, "{value}"))
    }
}
