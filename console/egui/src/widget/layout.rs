//! The prompt's text as it is drawn.

use std::ops::Range;

use super::egui::text::LayoutJob;
use super::egui::{Stroke, TextFormat, TextStyle, Ui};

use super::highlight::{bracket_pair, inked};
use super::palette::Ink;

/// Lays out highlighted text, with the `errors` underlined and the brackets at the `cursor` marked.
pub fn decorated(text: &str, errors: &[Range<usize>], cursor: usize, ui: &Ui) -> LayoutJob {
    let (font, visuals) = (TextStyle::Monospace.resolve(ui.style()), ui.visuals());
    let brackets =
        bracket_pair(text, cursor).into_iter().flatten().map(|at| at..at + 1).collect::<Vec<_>>();
    let mut cuts: Vec<usize> =
        errors.iter().chain(&brackets).flat_map(|range| [range.start, range.end]).collect();
    cuts.sort_unstable();
    let mut job = LayoutJob { keep_trailing_whitespace: true, ..LayoutJob::default() };
    for (range, ink) in inked(text) {
        let mut start = range.start;
        for end in cuts.iter().copied().filter(|cut| range.contains(cut)).chain([range.end]) {
            let mut format = TextFormat::simple(font.clone(), ink.color(visuals));
            if errors.iter().any(|error| error.contains(&start)) {
                format.underline = Stroke::new(1.5, Ink::Error.color(visuals));
            }
            if brackets.iter().any(|bracket| bracket.contains(&start)) {
                format.background = Ink::Accent.color(visuals).gamma_multiply(0.35);
            }
            job.append(&text[start..end], 0.0, format);
            start = end;
        }
    }
    // An empty text still needs its font, for the height of the cursor.
    job.append("", 0.0, TextFormat::simple(font, Ink::Strong.color(visuals)));
    job
}
