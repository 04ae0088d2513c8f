//! The story's flags, and its typed values.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sideline_api::runtime::{decode_as, encode, short_type_name};

use crate::error::unknown;
use crate::{Story, StoryError};

/// The name and type of a value that is stored in the story.
///
/// ```
/// use sideline_story::Key;
/// # let events = sideline_api::Events::default();
/// # let story = sideline_story::Story::new(&events, "roam");
/// # story.add_scene(sideline_story::Scene::new("square", "The square"))?;
///
/// const GOLD: Key<u32> = Key::new("gold");
///
/// story.add_key(GOLD, 100);
/// story.change(GOLD, |gold| *gold -= 30)?;
/// assert_eq!(story.get(GOLD)?, 70);
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
#[derive(Debug)]
pub struct Key<T>(&'static str, PhantomData<fn() -> T>);

impl<T> Key<T> {
    /// Creates a key. The keys of a module should start with its name, as in `smithy/sales`.
    pub const fn new(name: &'static str) -> Self {
        Self(name, PhantomData)
    }
}

impl<T> Copy for Key<T> {}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl Story {
    /// Returns whether a flag is set. A flag that has never been set is false.
    pub fn flag(&self, name: &str) -> bool {
        self.state().flags.all().contains_key(name)
    }

    /// Sets or clears a flag.
    pub fn set_flag(&self, name: &str, is_set: bool) {
        self.state_mut().flags.put(name, is_set.then_some(()));
    }

    /// Returns the names of the flags that are set, sorted.
    pub fn flags(&self) -> Vec<String> {
        sorted(self.state().flags.all().keys())
    }

    /// Returns the names of the keys that have a value, sorted.
    pub fn keys(&self) -> Vec<String> {
        sorted(self.state().keys.all().keys())
    }

    /// Gives a key its initial value. If it already has a value, for example from a save, that is
    /// kept.
    #[track_caller]
    pub fn add_key<T: Serialize>(&self, key: Key<T>, value: T) {
        if !self.state().keys.all().contains_key(key.0) {
            self.set(key, value);
        }
    }

    /// Takes a key and its value out of the story.
    pub fn remove_key<T>(&self, key: Key<T>) {
        self.state_mut().keys.put(key.0, None);
    }

    /// Returns a copy of a key's value.
    pub fn get<T: DeserializeOwned>(&self, key: Key<T>) -> Result<T, StoryError> {
        decode_as(&self.encoded(key.0)?)
            .map_err(|reason| mismatch(key.0, std::any::type_name::<T>(), &reason))
    }

    /// Replaces a key's value.
    ///
    /// # Panics
    /// Panics if serialising the value fails.
    #[track_caller]
    pub fn set<T: Serialize>(&self, key: Key<T>, value: T) {
        self.set_encoded(key.0, encode(&value));
    }

    /// Calls `change` to modify a key's value, and returns its result.
    #[track_caller]
    pub fn change<T: Serialize + DeserializeOwned, R>(
        &self,
        key: Key<T>,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R, StoryError> {
        let mut value = self.get(key)?;
        let result = change(&mut value);
        self.set(key, value);
        Ok(result)
    }

    fn encoded(&self, name: &str) -> Result<Vec<u8>, StoryError> {
        let state = self.state();
        let missing = || unknown("key", name, state.keys.all().keys(), "`add_key` adds one");
        state.keys.all().get(name).cloned().ok_or_else(missing)
    }

    #[track_caller]
    fn set_encoded(&self, name: &str, encoded: Result<Vec<u8>, String>) {
        match encoded {
            Ok(bytes) => self.state_mut().keys.put(name, Some(bytes)),
            Err(error) => panic!("the key `{name}` cannot be stored: {error}"),
        }
    }
}

fn mismatch(name: &str, wanted: &str, reason: &str) -> StoryError {
    let wanted = short_type_name(wanted);
    format!(
        "the key `{name}` holds no `{wanted}` ({reason}); read it as its own type, or set it anew"
    )
    .into()
}

pub fn sorted<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut names: Vec<String> = names.cloned().collect();
    names.sort();
    names
}
