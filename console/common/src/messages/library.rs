//! A library that the compiler asks the runtime to load.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::text::span_map::SpanMap;

/// Is in the file name of every loaded library.
pub const LIBRARY_PREFIX: &str = "sideline-loaded-";

/// A hash that differs between any two libraries of one run.
pub type LibraryId = u128;

#[derive(Serialize, Deserialize)]
pub struct Library {
    pub id: LibraryId,
    /// The compiler removes it once the runtime has answered.
    pub file: PathBuf,
    /// Libraries that are loaded later may take symbols from it.
    pub is_shared: bool,
    /// `None` for a script, a plugin or the scripts' shared module.
    pub line: Option<LineLibrary>,
}

#[derive(Serialize, Deserialize)]
pub struct LineLibrary {
    /// The number by which its interruption checks know their own line.
    pub check_id: u64,
    /// The symbols under which it states the layouts of declared types.
    pub layout_symbols: Vec<String>,
    pub source_map: SourceMap,
}

/// Leads from a location in a line's generated file, such as a panic's, back to what was typed.
#[derive(Serialize, Deserialize)]
pub struct SourceMap {
    pub file_name: String,
    pub file: String,
    /// The line's own text, and then those of the lines that declared its items.
    pub texts: Vec<String>,
    /// Into the first text.
    pub map: SpanMap,
    /// The tokens of the first text, if other texts can share this library.
    pub tokens: Vec<Range<usize>>,
    pub items: Vec<ItemSource>,
}

#[derive(Serialize, Deserialize)]
pub struct ItemSource {
    /// Where the item lies in the generated file.
    pub range: Range<usize>,
    /// An index into [`SourceMap::texts`].
    pub text: usize,
    pub map: SpanMap,
}

/// What the runtime has found in a library.
#[derive(Default, Serialize, Deserialize)]
pub struct Exports {
    /// What it states under each layout symbol. A `cfg` can leave one out.
    pub layouts: BTreeMap<String, String>,
    /// `None` unless it has a script or a plugin.
    pub is_plugin: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum LoadError {
    /// With the system loader's words, and what the user can do on this system.
    Rejected {
        cause: String,
        advice: String,
    },
    TooManyMappings {
        used: usize,
        limit: usize,
    },
    ApiMismatch,
    GameHasEnded,
}
