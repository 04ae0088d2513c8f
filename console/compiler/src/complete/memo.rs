//! Keeps values that are slow to make, in memory and on disk.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::build::disk_cache::DiskCache;
use crate::game::GameInfo;
use crate::rustc::Artifact;
use crate::system::key::Key;
use crate::system::locked;

/// It is part of each key on disk, and must change with the values' types and meaning.
const FORMAT: &str = "members 1";

/// When there are this many values in memory, they are all dropped.
const MOST_VALUES: usize = 4096;

pub struct Memo<T> {
    values: Mutex<HashMap<Key, Arc<T>>>,
    disk: Option<Mutex<DiskCache>>,
}

impl<T: Serialize + DeserializeOwned> Memo<T> {
    pub fn of(game: &GameInfo) -> Arc<Self> {
        Arc::new(Self {
            values: Mutex::default(),
            disk: DiskCache::of_members(game).map(Mutex::new),
        })
    }

    pub fn in_memory() -> Self {
        Self { values: Mutex::default(), disk: None }
    }

    /// No lock is held while the value is made, so that a thread of low priority holds up no other.
    pub fn get(&self, key: Key, make: impl FnOnce() -> T) -> Arc<T> {
        self.find(key).unwrap_or_else(|| self.insert(key, make()))
    }

    pub fn find(&self, key: Key) -> Option<Arc<T>> {
        let known = locked(&self.values).get(&key).cloned();
        known.or_else(|| {
            let disk = locked(self.disk.as_ref()?).clone();
            let value = serde_json::from_slice(&disk.get(key.with(FORMAT))?.library).ok()?;
            Some(self.keep(key, value))
        })
    }

    pub fn insert(&self, key: Key, value: T) -> Arc<T> {
        if let Some((shared, Ok(library))) =
            self.disk.as_ref().map(|it| (it, serde_json::to_vec(&value)))
        {
            let mut disk = locked(shared).clone();
            // If saving fails, the value is merely made again in the next run.
            let _ = disk.put(key.with(FORMAT), &Artifact { library, ..Artifact::default() });
            *locked(shared) = disk;
        }
        self.keep(key, value)
    }

    fn keep(&self, key: Key, value: T) -> Arc<T> {
        let mut values = locked(&self.values);
        if values.len() == MOST_VALUES {
            values.clear();
        }
        values.entry(key).or_insert_with(|| Arc::new(value)).clone()
    }
}
