//! Game data in TOML files that people edit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::{fmt, fs, io};

use serde::de::DeserializeOwned;

use crate::StoryError;
use crate::error::unknown;

const MOST_MEBIBYTES: u64 = 16;

/// The rows of a TOML file, in which each `[id]` section is one row. A clone is another handle to
/// the same rows.
///
/// ```
/// use sideline_story::Table;
///
/// #[derive(serde::Deserialize)]
/// struct Item {
///     price: u32,
/// }
///
/// let items = Table::<Item>::new("items.toml");
/// items.parse("[sword]\nprice = 40")?;
/// assert_eq!(items.get("sword")?.price, 40);
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
pub struct Table<T> {
    file: &'static str,
    rows: Arc<RwLock<Rows<T>>>,
}

type Rows<T> = Arc<BTreeMap<String, Arc<T>>>;

impl<T> Table<T> {
    /// Creates an empty table. `file` is the name of its file in a [`TableFolder`].
    pub fn new(file: &'static str) -> Self {
        Self { file, rows: Arc::default() }
    }

    /// Returns a shared, read-only row. The returned value does not change when the file is
    /// reloaded.
    pub fn get(&self, id: &str) -> Result<Arc<T>, StoryError> {
        let rows = self.rows();
        let missing =
            || unknown(&format!("row in {} named", self.file), id, rows.keys(), "add one");
        rows.get(id).cloned().ok_or_else(missing)
    }

    /// Returns a copy of a row that the caller can modify.
    pub fn copy(&self, id: &str) -> Result<T, StoryError>
    where
        T: Clone,
    {
        self.get(id).map(|row| T::clone(&row))
    }

    /// Returns the ids of all rows, sorted.
    pub fn ids(&self) -> Vec<String> {
        self.rows().keys().cloned().collect()
    }

    /// Replaces all rows with those in `text`, which may come from `include_str!`. On an error
    /// nothing changes.
    pub fn parse(&self, text: &str) -> Result<(), StoryError>
    where
        T: DeserializeOwned,
    {
        self.replace(parse_rows(Path::new(self.file), text)?);
        Ok(())
    }

    /// Like `parse`, but rejects a file that has lost all its rows. Such a file is more likely to
    /// be half written, or a mistake, than intended.
    fn parse_file(&self, file: &Path, text: &str) -> Result<(), StoryError>
    where
        T: DeserializeOwned,
    {
        let rows = parse_rows(file, text)?;
        if rows.is_empty() && !self.rows().is_empty() {
            let file = file.display();
            return Err(format!("{file}: it has no rows; restore it, or give it one").into());
        }
        self.replace(rows);
        Ok(())
    }

    fn replace(&self, rows: Rows<T>) {
        *self.rows.write().unwrap_or_else(PoisonError::into_inner) = rows;
    }

    fn rows(&self) -> Rows<T> {
        self.rows.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn parse_rows<T: DeserializeOwned>(file: &Path, text: &str) -> Result<Rows<T>, String> {
    toml::from_str(text).map_err(|error| {
        let before = &text[..text.floor_char_boundary(error.span().unwrap_or_default().start)];
        let line = before.matches('\n').count() + 1;
        format!("{}:{line}: {}", file.display(), error.message().trim_end())
    })
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self { file: self.file, rows: self.rows.clone() }
    }
}

impl<T: fmt::Debug> fmt::Debug for Table<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().fmt(f)
    }
}

type Parser = Arc<dyn Fn(&Path, &str) -> Result<(), StoryError> + Send + Sync>;

/// Fills tables from the files of one folder.
///
/// ```
/// use sideline_story::{Table, TableFolder};
///
/// #[derive(serde::Deserialize)]
/// struct Item {
///     price: u32,
/// }
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("items.toml"), "[sword]\nprice = 40")?;
///
/// let items = Table::<Item>::new("items.toml");
/// let errors = TableFolder::new(folder.path()).with(&items).read();
/// assert!(errors.is_empty());
/// assert_eq!(items.get("sword")?.price, 40);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct TableFolder {
    pub(crate) folder: PathBuf,
    pub(crate) tables: Vec<(&'static str, Parser)>,
}

impl TableFolder {
    /// Creates a loader for `folder`, without any tables.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), tables: Vec::new() }
    }

    /// Adds a table.
    pub fn with<T: DeserializeOwned + Send + Sync + 'static>(mut self, table: &Table<T>) -> Self {
        let table = table.clone();
        self.tables.push((table.file, Arc::new(move |file, text| table.parse_file(file, text))));
        self
    }

    /// Reads every file, and returns the errors. A table keeps its rows if its file is invalid or
    /// has been emptied.
    #[must_use]
    pub fn read(&self) -> Vec<StoryError> {
        self.tables.iter().filter_map(|(name, parse)| self.read_one(name, parse).err()).collect()
    }

    pub(crate) fn read_one(&self, name: &str, parse: &Parser) -> Result<(), StoryError> {
        let file = self.folder.join(name);
        let text = fs::metadata(&file).and_then(|facts| match facts.len() > MOST_MEBIBYTES << 20 {
            true => Err(io::Error::other(format!("it is over {MOST_MEBIBYTES} MiB; split it"))),
            false => fs::read_to_string(&file),
        });
        parse(&file, &text.map_err(|error| format!("{}: {error}", file.display()))?)
    }
}
