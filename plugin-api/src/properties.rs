use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::runtime::{decode_as, encode};

/// Values that a plugin or script keeps by name. They belong to the game and not to any build, so
/// they last through reloads, disabling and removal, and the game can put them in its saves.
#[derive(Clone, Default)]
pub struct Properties {
    pub(crate) encoded: BTreeMap<String, Vec<u8>>,
}

impl Properties {
    /// The value of that name, if there is one and it can be read as a `T`.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        decode_as(self.encoded.get(name)?).ok()
    }

    /// Stores a copy of `value`.
    ///
    /// # Panics
    /// If its `Serialize` fails.
    #[track_caller]
    pub fn set<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) {
        match encode(&value) {
            Ok(bytes) => self.set_encoded(name, bytes),
            Err(error) => panic!("the property `{name}` cannot be stored: {error}"),
        }
    }

    /// Forgets the value of that name, and tells whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        self.encoded.remove(name).is_some()
    }

    fn set_encoded(&mut self, name: &str, bytes: Vec<u8>) {
        self.encoded.insert(name.to_owned(), bytes);
    }
}

impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.encoded.keys()).finish()
    }
}
