//! Keeps the place of every symbol of the game's executable, in a file that needs no parsing.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::{fs, io};

use sideline_common::image::{Definition, SymbolId};
use xxhash_rust::xxh3::xxh3_128;

/// A symbol's id, its offset, and for a thread-local the place of its block's number. That place is
/// never zero.
type Row = [u8; 24];

/// The rows, sorted by their bytes.
#[derive(Default)]
pub struct SymbolTable(Vec<u8>);

pub(super) fn id_of(name: impl AsRef<[u8]>) -> SymbolId {
    xxh3_128(name.as_ref())
}

impl SymbolTable {
    /// Returns the content of a table's file.
    pub fn encode(symbols: impl Iterator<Item = (impl AsRef<[u8]>, Definition)>) -> Vec<u8> {
        let mut rows = Vec::from_iter(symbols.map(|(name, definition)| {
            let (offset, index) = match definition {
                Definition::At(offset) => (offset, 0),
                Definition::ThreadLocal { index, offset } => (offset, index),
            };
            (id_of(name), u64::from(offset) | u64::from(index) << 32)
        }));
        rows.sort_unstable();
        let mut bytes = Vec::with_capacity(rows.len() * size_of::<Row>());
        for (id, place) in rows {
            bytes.extend_from_slice(&id.to_be_bytes());
            bytes.extend_from_slice(&place.to_le_bytes());
        }
        bytes
    }

    /// Reads the file, unless this process already holds its table. A name must stand for one content.
    pub fn open(file: &Path) -> io::Result<Arc<Self>> {
        static LATEST: Mutex<Option<(PathBuf, Weak<SymbolTable>)>> = Mutex::new(None);
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = latest.as_ref().filter(|it| it.0 == file).and_then(|it| it.1.upgrade())
        {
            return Ok(known);
        }
        let table = Arc::new(Self(fs::read(file)?));
        *latest = Some((file.into(), Arc::downgrade(&table)));
        Ok(table)
    }

    pub(super) fn get(&self, name: &str) -> Option<Definition> {
        let (rows, id): (&[Row], _) = (self.0.as_chunks().0, id_of(name).to_be_bytes());
        let row = &rows[rows.binary_search_by(|row| row[..id.len()].cmp(&id)).ok()?];
        let place = u64::from_le_bytes(*row.last_chunk()?);
        Some(match (place as u32, (place >> 32) as u32) {
            (offset, 0) => Definition::At(offset),
            (offset, index) => Definition::ThreadLocal { index, offset },
        })
    }
}
