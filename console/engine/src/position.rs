use std::fmt;

use unicode_width::UnicodeWidthChar;

/// A place in a text, from 1, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn of(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let row = before.rsplit('\n').next().unwrap_or_default();
        Self { line: before.matches('\n').count() + 1, column: row.chars().count() + 1 }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// The byte offset of a panic's location, whose column counts cells on a terminal.
pub fn offset_of_location(text: &str, line: u32, column: u32) -> usize {
    let rows_before = (line as usize).saturating_sub(1);
    let row_start: usize = text.split_inclusive('\n').take(rows_before).map(str::len).sum();
    let mut cells = 1;
    for (at, c) in text[row_start..].char_indices() {
        // As in rustc's `char_width`.
        let width = if c == '\t' { 4 } else { c.width().unwrap_or(1) };
        if cells >= column as usize && width > 0 {
            return row_start + at;
        }
        cells += width;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_and_locations_count_cells() {
        let text = "a\r\n\t東ö!";
        let offset = offset_of_location(text, 2, 8);
        assert_eq!(&text[offset..], "!");
        assert_eq!(Position::of(text, offset), Position { line: 2, column: 4 });
    }
}
