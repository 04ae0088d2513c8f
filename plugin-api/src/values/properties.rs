use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::encoding::{decode_as, encode};
use crate::base::names::short_type_name;
use crate::base::output::{self, OutputKind};

/// Named values that a plugin or script stores through
/// [`Context::properties`](crate::Context::properties).
///
/// They belong to the game and not to any build, so they persist when their owner is reloaded,
/// disabled or removed. The game can also include them in its saves.
///
/// ```
/// use sideline_api::Properties;
///
/// let mut properties = Properties::default();
/// properties.set("visits", &3);
/// assert_eq!(properties.get::<u32>("visits"), Some(3));
///
/// assert!(properties.remove("visits"));
/// assert_eq!(properties.get::<u32>("visits"), None);
/// ```
#[derive(Clone, Default)]
pub struct Properties {
    pub(crate) encoded: BTreeMap<String, Vec<u8>>,
    /// The names and types whose mismatch has been reported. Each is reported only once, since
    /// `get` may run in every frame.
    reported: Arc<Mutex<BTreeSet<(String, &'static str)>>>,
}

impl Properties {
    pub(crate) fn from_encoded(encoded: BTreeMap<String, Vec<u8>>) -> Self {
        Self { encoded, reported: Arc::default() }
    }

    /// Returns the value with that name, if there is one and it can be read as a `T`. If it cannot
    /// be read as a `T`, the console warns once.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let value = decode_as(self.encoded.get(name)?);
        value.map_err(|error| self.report_mismatch(name, type_name::<T>(), &error)).ok()
    }

    /// Stores a copy of `value`.
    ///
    /// # Panics
    /// Panics if serialising the value fails.
    #[track_caller]
    pub fn set<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) {
        match encode(&value) {
            Ok(bytes) => self.set_encoded(name, bytes),
            Err(error) => panic!("the property `{name}` cannot be stored: {error}"),
        }
    }

    /// Removes the value with that name, and returns whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        self.encoded.remove(name).is_some()
    }

    fn report_mismatch(&self, name: &str, wanted: &'static str, error: &str) {
        let mut reported = self.reported.lock().unwrap_or_else(PoisonError::into_inner);
        if reported.insert((name.to_owned(), wanted)) {
            let wanted = short_type_name(wanted);
            let report = format_args!(
                "The property `{name}` cannot be read as `{wanted}` ({error}), so `get` gives `None`. \
                 Read it as the type that it was set with, or set it anew."
            );
            output::write_line(OutputKind::Warn, report);
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_as_another_type_is_reported_once() {
        let (mut properties, output) = (Properties::default(), output::Tap::open());
        properties.set("reach", &2.5);
        for _ in 0..3 {
            assert_eq!(properties.get::<String>("reach"), None);
            assert_eq!(properties.get::<String>("reach/unset"), None);
        }
        assert_eq!(properties.get("reach"), Some(2.5));
        let said: String = output.take().into_iter().map(|piece| piece.text).collect();
        assert_eq!(said.matches("`reach").count(), 1, "{said}");
        assert!(said.contains("`reach` cannot be read as `String` (invalid type"), "{said}");
    }
}
