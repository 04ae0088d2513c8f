//! Records where each byte of generated source came from.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Maps byte offsets in a generated file back to the typed text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpanMap {
    /// The pieces are in order and without gaps. The template before and after them maps to
    /// nothing.
    pieces: Vec<Piece>,
    /// Where each inserted wrapper lies in the file, and the typed text that it wraps.
    wrappers: Vec<(Range<usize>, Range<usize>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Piece {
    generated: Range<usize>,
    /// The typed text that was copied or replaced. The range is empty where text was inserted.
    typed: Range<usize>,
    copied: bool,
}

impl SpanMap {
    /// Appends typed text to `file` unchanged.
    pub fn copy(&mut self, file: &mut String, source: &str, typed: Range<usize>) {
        self.append(file, &source[typed.clone()], typed, true);
    }

    /// Appends generated `text` to `file`, in place of the range `typed`.
    pub fn substitute(&mut self, file: &mut String, text: &str, typed: Range<usize>) {
        self.append(file, text, typed, false);
    }

    /// Appends generated `text` to `file`, as the start of a wrapper around the range `typed`.
    pub fn open(&mut self, file: &mut String, text: &str, typed: Range<usize>) {
        let start = file.len();
        self.substitute(file, text, typed.start..typed.start);
        if !text.is_empty() {
            self.wrappers.push((start..file.len(), typed));
        }
    }

    /// If a wrapper was inserted at this offset of the file, returns the typed range that it wraps.
    pub fn wrapped_at(&self, offset: usize) -> Option<Range<usize>> {
        let (wrapper, typed) = self
            .wrappers
            .get(self.wrappers.partition_point(|(wrapper, _)| wrapper.end <= offset))?;
        wrapper.contains(&offset).then(|| typed.clone())
    }

    /// Returns the typed range of the innermost wrapper that starts with `opening` and whose typed
    /// text ends at `end`.
    pub fn wrapped_up_to(&self, end: usize, file: &str, opening: &str) -> Option<Range<usize>> {
        let mut wrappers = self.wrappers.iter().rev();
        wrappers
            .find(|(text, typed)| typed.end == end && file[text.clone()].starts_with(opening))
            .map(|(_, typed)| typed.clone())
    }

    /// Maps a range of the typed text to its range in the generated file.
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

    /// Maps a range of the generated file to the typed text. Returns `None` if the range reaches
    /// into the template.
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
