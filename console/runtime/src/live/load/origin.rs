//! Finds the typed text behind a location in generated code.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sideline_common::messages::library::SourceMap;
use sideline_common::messages::reload::SCRIPT_ROOT;
use sideline_common::system::shown;
use sideline_common::text::position::Position;
use unicode_width::UnicodeWidthChar;

/// The source map of every loaded line, by its generated file's name. They are kept because a
/// line's code may be called, and panic, at any later time.
static LOADED: Mutex<BTreeMap<String, Arc<SourceMap>>> = Mutex::new(BTreeMap::new());

/// The folder of the original scripts. A panic names the copy that was compiled, but the report
/// must name the original.
pub static SCRIPTS_FOLDER: OnceLock<PathBuf> = OnceLock::new();

pub fn register(source_map: &Arc<SourceMap>) {
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    loaded.insert(source_map.file_name.clone(), source_map.clone());
}

/// Where something happened while a line ran.
pub enum Origin {
    /// In this line or an earlier one, at this byte range of one of the library's texts.
    Typed { library: Arc<SourceMap>, text: usize, span: Range<usize> },
    /// In the game or a library, at `file:line:column`.
    Elsewhere(String),
}

impl Origin {
    /// Describes a location that is outside the line being reported on.
    pub fn describe(&self) -> String {
        match self {
            Self::Elsewhere(place) => place.clone(),
            Self::Typed { library, text, span } => {
                let typed = &library.texts[*text];
                let position = Position::of(typed, span.start);
                let row = typed.lines().nth(position.line - 1).unwrap_or_default().trim();
                format!("{position} of the line `{}`", &row[..row.floor_char_boundary(200)])
            }
        }
    }

    /// Describes the location, but leaves out a file's column, because the checks that are inserted
    /// into a script shift its columns.
    pub fn describe_row(&self) -> String {
        match self {
            Self::Elsewhere(place) => {
                let row = Path::new(place.rsplit_once(':').map_or(&**place, |(row, _)| row));
                let copied =
                    Path::new(SCRIPT_ROOT).parent().and_then(|it| row.strip_prefix(it).ok());
                let original = SCRIPTS_FOLDER.get().zip(copied).map(|(it, file)| it.join(file));
                shown(original.as_deref().unwrap_or(row))
            }
            Self::Typed { .. } => self.describe(),
        }
    }

    /// Describes a location without quoting its line, for a list that already names the task.
    pub fn describe_briefly(location: &'static Location<'static>) -> String {
        match Self::of(location) {
            Self::Typed { library, text, span } => {
                format!("line:{}", Position::of(&library.texts[text], span.start))
            }
            elsewhere => elsewhere.describe_row(),
        }
    }

    pub fn of(location: &Location<'_>) -> Self {
        let loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(library) = loaded.get(location.file()).cloned() else {
            return Self::Elsewhere(location.to_string());
        };
        let offset = offset_of_location(&library.file, location.line(), location.column());
        let (text, map, offset) = match library.items.iter().find(|it| it.range.contains(&offset)) {
            Some(item) => (item.text, &item.map, offset - item.range.start),
            None => (0, &library.map, offset),
        };
        let span = map.wrapped_at(offset).unwrap_or_else(|| {
            let start = map.typed(offset..offset).map_or(0, |range| range.start);
            // A `Location` has no end, so the word that starts there is marked.
            let rest = &library.texts[text][start..];
            start
                ..start
                    + rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())
        });
        Self::Typed { library, text, span }
    }
}

/// Returns the byte offset of a panic's location. Its column counts terminal cells, not characters.
fn offset_of_location(text: &str, line: u32, column: u32) -> usize {
    let rows_before = (line as usize).saturating_sub(1);
    let row_start: usize = text.split_inclusive('\n').take(rows_before).map(str::len).sum();
    let mut cells = 1;
    for (at, c) in text[row_start..].char_indices() {
        // This matches rustc's `char_width`.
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
