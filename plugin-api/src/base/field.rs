//! One field of a state.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Gets each field's name, and the field unless serde cannot handle its type.
pub type Visitor<'a> = dyn FnMut(&'static str, Option<&mut dyn Field>) + 'a;

/// A value that can be carried over.
pub trait Field: erased_serde::Serialize {
    /// Leaves it as it is if that fails.
    fn read(&mut self, from: &mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<()>;
}

impl<T: Serialize + DeserializeOwned> Field for T {
    fn read(&mut self, from: &mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<()> {
        *self = T::deserialize(from)?;
        Ok(())
    }
}
