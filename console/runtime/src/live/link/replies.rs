//! Turns the compiler's plain replies into the public types.

use sideline_common::messages::reply as plain;

use crate::types::completion::Completion;
use crate::types::diagnostic::Diagnostic;
use crate::types::reply::Reply;

impl Reply {
    pub(crate) fn of(reply: plain::Reply) -> Self {
        let plain::Reply { status, value, message, diagnostics, build, items, .. } = reply;
        let diagnostics = diagnostics.into_iter().map(Diagnostic::of).collect();
        let items = items.map(|items| items.into_iter().map(Completion::of).collect());
        Self { status, value, message, diagnostics, build, items, ..Self::default() }
    }
}

impl Diagnostic {
    pub(crate) fn of(diagnostic: plain::Diagnostic) -> Self {
        let plain::Diagnostic {
            level,
            code,
            message,
            file,
            line,
            column,
            rendered,
            span,
            mended,
            tones,
        } = diagnostic;
        Self { level, code, message, file, line, column, rendered, span, mended, tones }
    }

    pub(crate) fn warning(message: &str) -> Self {
        Self::of(plain::Diagnostic::warning(message))
    }
}

impl Completion {
    pub(crate) fn of(
        plain::Completion { label, kind, detail, doc, span }: plain::Completion,
    ) -> Self {
        let kind = KINDS.into_iter().find(|known| *known == kind).unwrap_or("name");
        Self { label, kind, detail, doc, span }
    }
}

const KINDS: [&str; 12] = [
    "field", "method", "function", "constant", "variant", "type", "module", "macro", "variable",
    "keyword", "command", "name",
];
