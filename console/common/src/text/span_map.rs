//! Where each byte of generated source came from.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Maps byte offsets in a generated file back to the typed text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpanMap {
    /// In order and without gaps. The template before and after them maps to nothing.
    pieces: Vec<Piece>,
    /// Where each inserted wrapper lies in the file, and the typed text that it wraps.
    wrappers: Vec<(Range<usize>, Range<usize>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Piece {
    generated: Range<usize>,
    /// What was copied or replaced. Empty where text was inserted.
    typed: Range<usize>,
    copied: bool,
}

impl SpanMap {
    /// Appends typed text to `file` as it is.
    pub fn copy(&mut self, file: &mut String, source: &str, typed: Range<usize>) {
        self.append(file, &source[typed.clone()], typed, true);
    }

    /// Appends the compiler's own `text` to `file`, standing for `typed`.
    pub fn substitute(&mut self, file: &mut String, text: &str, typed: Range<usize>) {
        self.append(file, text, typed, false);
    }

    /// Appends the compiler's own `text` to `file`, as the start of something around `typed`.
    pub fn open(&mut self, file: &mut String, text: &str, typed: Range<usize>) {
        let start = file.len();
        self.substitute(file, text, typed.start..typed.start);
        if !text.is_empty() {
            self.wrappers.push((start..file.len(), typed));
        }
    }

    /// The typed text that is wrapped by what was inserted at this offset.
    pub fn wrapped_at(&self, offset: usize) -> Option<Range<usize>> {
        let (wrapper, typed) = self
            .wrappers
            .get(self.wrappers.partition_point(|(wrapper, _)| wrapper.end <= offset))?;
        wrapper.contains(&offset).then(|| typed.clone())
    }

    /// The typed text in the innermost wrapper that ends there, and starts with `opening`.
    pub fn wrapped_up_to(&self, end: usize, file: &str, opening: &str) -> Option<Range<usize>> {
        let mut wrappers = self.wrappers.iter().rev();
        wrappers
            .find(|(text, typed)| typed.end == end && file[text.clone()].starts_with(opening))
            .map(|(_, typed)| typed.clone())
    }

    /// Where the text that was typed there lies in the file.
    pub fn generated(&self, typed: Range<usize>) -> Range<usize> {
        let place = |piece: &Piece, at: usize| {
            piece.generated.start + if piece.copied { at - piece.typed.start } else { 0 }
        };
        let first = self
            .pieces
            .iter()
            .find(|piece| piece.typed.end > typed.start || piece.typed.start == typed.start);
        let last = self.pieces.iter().find(|piece| piece.copied && piece.typed.end >= typed.end);
        let end = self.pieces.last().map_or(0, |piece| piece.generated.end);
        first.map_or(end, |piece| place(piece, typed.start))
            ..last.map_or(end, |piece| place(piece, typed.end.max(piece.typed.start)))
    }

    fn append(&mut self, file: &mut String, text: &str, typed: Range<usize>, copied: bool) {
        if !text.is_empty() {
            let generated = file.len()..file.len() + text.len();
            self.pieces.push(Piece { generated, typed, copied });
            file.push_str(text);
        }
    }

    /// The typed text behind a generated range, or `None` if the range reaches into the template.
    pub fn typed(&self, generated: Range<usize>) -> Option<Range<usize>> {
        let whole = self.pieces.first()?.generated.start..self.pieces.last()?.generated.end;
        if generated.start < whole.start || generated.end > whole.end {
            return None;
        }
        let end = self.end(generated.end);
        let start = if generated.start < whole.end { self.start(generated.start) } else { end };
        Some(if generated.is_empty() {
            start.max(end)..start.max(end)
        } else {
            start..end.max(start)
        })
    }

    fn start(&self, offset: usize) -> usize {
        let piece = &self.pieces[self.pieces.partition_point(|p| p.generated.end <= offset)];
        piece.typed.start + if piece.copied { offset - piece.generated.start } else { 0 }
    }

    fn end(&self, offset: usize) -> usize {
        let piece = &self.pieces[self.pieces.partition_point(|p| p.generated.end < offset)];
        match piece.copied {
            true => piece.typed.start + (offset - piece.generated.start),
            false if offset == piece.generated.start => piece.typed.start,
            false => piece.typed.end,
        }
    }
}
