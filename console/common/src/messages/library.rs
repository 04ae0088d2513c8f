//! A library that the compiler asks the runtime to load.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::text::span_map::SpanMap;

/// Part of the file name of every loaded library, by which its code is recognised.
pub const LIBRARY_PREFIX: &str = "sideline-loaded-";

/// A hash that differs between any two libraries of one run.
pub type LibraryId = u128;

#[derive(Serialize, Deserialize)]
pub struct Library {
    pub id: LibraryId,
    /// The library's file, which the compiler removes once the runtime has answered.
    pub file: PathBuf,
    /// Whether libraries that are loaded later may use its symbols.
    pub is_shared: bool,
    /// `None` for a script, a plugin or the scripts' shared module.
    pub line: Option<LineLibrary>,
}

#[derive(Serialize, Deserialize)]
pub struct LineLibrary {
    /// The number by which the library's interruption checks identify their own line.
    pub check_id: u64,
    /// The symbols under which the library exports the layouts of declared types.
    pub layout_symbols: Vec<String>,
    pub source_map: SourceMap,
}

/// Maps a location in a line's generated file, such as that of a panic, back to the typed text.
#[derive(Serialize, Deserialize)]
pub struct SourceMap {
    pub file_name: String,
    pub file: String,
    /// The line's own text, followed by the texts of the lines that declared the items that it
    /// uses.
    pub texts: Vec<String>,
    /// Maps the generated file to the first of `texts`.
    pub map: SpanMap,
    /// The byte ranges of the first text's tokens, if other texts can share this library.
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
    /// The layout that the library exports under each layout symbol. A symbol is missing if a `cfg`
    /// has removed it.
    pub layouts: BTreeMap<String, String>,
    /// Whether it holds a plugin rather than a script. `None` if it holds neither.
    pub is_plugin: Option<bool>,
}

/// Returns the symbol that the loader has not found, if that is why it has rejected a library.
pub fn undefined_symbol(cause: &str) -> Option<&str> {
    let of_macos = || cause.split_once("not found in flat namespace '_")?.1.split('\'').next();
    cause.rsplit_once("undefined symbol: ").map(|(_, symbol)| symbol).or_else(of_macos)
}

#[derive(Debug, Serialize, Deserialize)]
pub enum LoadError {
    /// The system's loader has rejected the file. `cause` is the loader's message, and `advice`
    /// says what the user can do on this system.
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
