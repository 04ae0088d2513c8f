//! How state crosses a reload: each field as bytes, by name. No build sees another's memory.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Gets each field's name, and the field unless serde cannot handle its type.
pub type Visitor<'a> = dyn FnMut(&'static str, Option<&mut dyn Field>) + 'a;

/// What deriving `ScriptState` or `PluginState` implements.
pub trait Lasting: Default + 'static {
    /// Visits all but those marked `#[state(skip)]`.
    fn __sideline_visit(&mut self, visit: &mut Visitor<'_>);
}

/// A value that can be carried over. MessagePack, unlike JSON, has NaN and maps with any key.
pub trait Field {
    /// The bytes, or why there are none.
    fn save(&self) -> Result<Vec<u8>, rmp_serde::encode::Error>;
    /// Leaves it as it is if the bytes do not fit its type.
    fn restore(&mut self, bytes: &[u8]) -> Result<(), rmp_serde::decode::Error>;
}

impl<T: Serialize + DeserializeOwned> Field for T {
    fn save(&self) -> Result<Vec<u8>, rmp_serde::encode::Error> {
        rmp_serde::to_vec_named(self)
    }

    fn restore(&mut self, bytes: &[u8]) -> Result<(), rmp_serde::decode::Error> {
        *self = rmp_serde::from_slice(bytes)?;
        Ok(())
    }
}

/// `__sideline_field` is the inherent method if `T` is a [`Field`], else [`WithoutSerde`]'s.
pub struct Probe<'a, T>(pub &'a mut T);

impl<'a, T: Field> Probe<'a, T> {
    /// The field.
    pub fn __sideline_field(self) -> Option<&'a mut dyn Field> {
        Some(self.0)
    }
}

/// A field that cannot be carried over.
pub trait WithoutSerde: Sized {
    /// `None`.
    fn __sideline_field<'a>(self) -> Option<&'a mut dyn Field> {
        None
    }
}

impl<T> WithoutSerde for Probe<'_, T> {}
