//! Finds the typed text behind a location in generated code.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::Location;
use std::sync::{Arc, Mutex, PoisonError};

use crate::line::Generated;
use crate::position::{Position, offset_of_location};

/// Every loaded line by its file's name. Its code may be called, and panic, at any later time.
static LOADED: Mutex<BTreeMap<String, Arc<Generated>>> = Mutex::new(BTreeMap::new());

pub fn register(generated: &Arc<Generated>) {
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    loaded.insert(format!("{}.rs", generated.stem()), generated.clone());
}

/// Where something happened while a line ran.
pub enum Origin {
    /// In this or an earlier line, at these bytes of its text.
    Typed(Arc<Generated>, Range<usize>),
    /// In the game or a library, at `file:line:column`.
    Elsewhere(String),
}

impl Origin {
    /// For a place that is not in the line at hand.
    pub fn describe(&self) -> String {
        match self {
            Self::Elsewhere(place) => place.clone(),
            Self::Typed(earlier, span) => {
                let position = Position::of(&earlier.typed, span.start);
                let row = earlier.typed.lines().nth(position.line - 1).unwrap_or_default().trim();
                format!("{position} of the line `{}`", &row[..row.floor_char_boundary(200)])
            }
        }
    }

    /// Without the column, which the checks in a script's rows have moved.
    pub fn describe_row(&self) -> String {
        match self {
            Self::Elsewhere(place) => crate::reload::shown(
                place.rsplit_once(':').map_or(&**place, |(row, _)| row).as_ref(),
            ),
            Self::Typed(..) => self.describe(),
        }
    }

    /// For a list that names the task beside it.
    pub fn describe_briefly(location: &'static Location<'static>) -> String {
        match Self::of(location) {
            Self::Typed(line, span) => format!("line:{}", Position::of(&line.typed, span.start)),
            elsewhere => elsewhere.describe_row(),
        }
    }

    pub fn of(location: &Location<'_>) -> Self {
        let loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(generated) = loaded.get(location.file()) else {
            return Self::Elsewhere(location.to_string());
        };
        let offset = offset_of_location(&generated.file, location.line(), location.column());
        let (generated, offset) =
            generated.item_at(offset).map_or((generated, offset), |(item, at)| (&item.source, at));
        if let Some(wrapped) = generated.map.wrapped_at(offset) {
            return Self::Typed(generated.clone(), wrapped);
        }
        let start = generated.map.typed(offset..offset).map_or(0, |range| range.start);
        // A location has no end. The word that it starts is marked.
        let rest = &generated.typed[start..];
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        Self::Typed(generated.clone(), start..start + length)
    }
}
