//! What a compiler is told about its game, once, before any other message.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};

use super::build_record::BuildRecord;
use super::project::Project;

#[derive(Clone, Serialize, Deserialize)]
pub struct Introduction {
    pub process: u32,
    #[serde(deserialize_with = "leaked_record")]
    pub record: &'static BuildRecord,
    /// The state's type, as it was written in `console!`.
    pub state_as_written: &'static str,
    pub state_type_name: &'static str,
    /// The modules whose items every line imports.
    pub preludes: Vec<&'static str>,
    pub names: Vec<ExposedName>,
    /// The executable or `dylib` that holds the API's code.
    pub api_file: Option<PathBuf>,
    pub folders: Folders,
    /// `None` unless `sideline run` has built the game.
    pub project: Option<Project>,
}

/// A name that lines can use without declaring it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ExposedName {
    pub name: &'static str,
    pub summary: &'static str,
    pub type_name: &'static str,
    pub size: usize,
    pub kind: NameKind,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum NameKind {
    /// A field of the state.
    Field,
    /// The state itself, if its fields are not exposed.
    Whole,
    /// One of the console's own names, such as `resources`.
    BuiltIn,
}

/// The folders that the compiler works with. Each path is absolute.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Folders {
    pub cache: Option<PathBuf>,
    /// The size limit of the cache, in bytes.
    pub cache_limit: u64,
    pub scripts: Option<PathBuf>,
    pub plugins: Option<PathBuf>,
}

impl Folders {
    /// Whether the game has scripts or plugins to reload.
    pub fn has_reloadable(&self) -> bool {
        self.scripts.is_some() || self.plugins.is_some()
    }
}

fn leaked_record<D: Deserializer<'static>>(
    deserializer: D,
) -> Result<&'static BuildRecord, D::Error> {
    BuildRecord::deserialize(deserializer).map(|record| &*Box::leak(Box::new(record)))
}
