//! Builds the line while it is being typed, and marks its errors.

use std::ops::Range;

use super::egui::Ui;
use sideline::{Diagnostic, Endpoint, Level, Pending, Request};

/// Most keystrokes leave a line invalid for a moment, so the error message appears only after a
/// pause of this length.
const REST_SECONDS: f64 = 0.4;

#[derive(Default)]
pub struct Draft {
    text: String,
    changed_at: f64,
    pending: Option<Pending>,
    errors: Vec<Diagnostic>,
}

impl Draft {
    /// Call this in every frame with the prompt's current text.
    pub fn follow(&mut self, text: &str, ui: &Ui, console: &mut dyn Endpoint) {
        if self.text != text {
            *self = Self {
                text: text.to_owned(),
                changed_at: ui.input(|input| input.time),
                pending: Some(console.submit(Request::Draft(text.into()))),
                errors: Vec::new(),
            };
        }
        if let Some(pending) = &self.pending {
            ui.ctx().request_repaint();
            if let Some(reply) = pending.try_take() {
                self.errors = reply.diagnostics;
                // That a text is not finished is no mistake yet.
                let is_mistake = |it: &Diagnostic| it.code.is_some() || it.span.start < text.len();
                self.errors.retain(|it| it.level == Level::Error && is_mistake(it));
                self.pending = None;
            }
        }
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Returns the ranges to underline, unless the text has changed since it was built.
    pub fn marks(&self, text: &str) -> Vec<Range<usize>> {
        marks(text, self.errors.iter().filter(|_| self.text == text).map(|error| &error.span))
    }

    /// Returns the line with rustc's suggestion for its first error applied.
    pub fn mended(&self) -> Option<&str> {
        self.errors.first()?.mended.as_deref()
    }

    /// The first error's headline, once the typing has paused.
    pub fn headline(&self, ui: &Ui) -> Option<&str> {
        let first = self.errors.first()?;
        let wait = self.changed_at + REST_SECONDS - ui.input(|input| input.time);
        if wait > 0.0 {
            ui.ctx().request_repaint_after_secs(wait as f32);
        }
        (wait <= 0.0).then_some(&first.message)
    }
}

/// Returns sorted ranges that do not overlap. An empty span marks the character before it.
fn marks<'a>(text: &str, spans: impl Iterator<Item = &'a Range<usize>>) -> Vec<Range<usize>> {
    let widened = |span: &Range<usize>| match span.is_empty() {
        true => text.floor_char_boundary(span.start.saturating_sub(1))..span.end,
        false => span.clone(),
    };
    let mut marks: Vec<_> = spans.map(widened).collect();
    marks.sort_by_key(|mark| mark.start);
    marks.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_sorted_merged_and_never_empty() {
        assert_eq!(marks("abcd eö", [8..8, 1..2, 0..3].iter()), [0..3, 6..8]);
    }
}
