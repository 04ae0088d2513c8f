//! Type-erased access to the fields of a script's or plugin's state.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A callback that gets each field's name, and also the field if serde supports its type.
pub type Visitor<'a> = dyn FnMut(&'static str, Option<&mut dyn Field>) + 'a;

/// A value that can be carried across a reload.
pub trait Field: erased_serde::Serialize {
    /// Replaces the value with a deserialised one. On an error the value is unchanged.
    fn read(&mut self, from: &mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<()>;
}

impl<T: Serialize + DeserializeOwned> Field for T {
    fn read(&mut self, from: &mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<()> {
        *self = T::deserialize(from)?;
        Ok(())
    }
}
