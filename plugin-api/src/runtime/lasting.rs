//! How state crosses a reload: each field as bytes, by name. No build sees another's memory.
//!
//! serde's code for a field is compiled at each save, and was half of that time. So the format is
//! behind `dyn`, and the code for the usual types is compiled here, once.

use std::io;

use glam::{IVec2, Quat, Vec2, Vec3};
use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use super::hollow::{Hollow, NIL};
use crate::{Color, EntityId};

/// Gets each field's name, and the field unless serde cannot handle its type.
pub type Visitor<'a> = dyn FnMut(&'static str, Option<&mut dyn Field>) + 'a;

/// What deriving `ScriptState` or `PluginState` implements.
pub trait Lasting: Default + 'static {
    /// Visits all but those marked `#[state(skip)]`.
    fn __sideline_visit(&mut self, visit: &mut Visitor<'_>);
}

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

/// As MessagePack, which unlike JSON has NaN, and maps with any key.
pub fn encode(value: &dyn erased_serde::Serialize) -> Result<Vec<u8>, String> {
    encode_inline(value).map(Encoded::into_vec)
}

/// A number or a small struct needs no allocation.
pub(crate) type Encoded = SmallVec<[u8; 16]>;

pub(crate) fn encode_inline(value: &dyn erased_serde::Serialize) -> Result<Encoded, String> {
    let mut bytes = Shallow { bytes: Encoded::new(), start: (&raw const value).addr() };
    let written = rmp_serde::encode::write_named(&mut bytes, value);
    match written {
        Err(_) if bytes.start == 0 => Err("it is nested too deeply".into()),
        Err(error) => Err(error.to_string()),
        Ok(()) if size_of_val(value) > 0 && bytes.bytes[..] == NIL => {
            Ok(Hollow::write(value).map_or(bytes.bytes, |hollow| Encoded::from_slice(&hollow)))
        }
        Ok(()) => Ok(bytes.bytes),
    }
}

/// Fails before a long chain of boxes can overflow the stack. Each link writes something.
struct Shallow {
    bytes: Encoded,
    /// An address on the stack where the writing began, or 0 once it has gone too far from there.
    start: usize,
}

impl io::Write for Shallow {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        const MOST_STACK: usize = 1 << 20;
        if self.start.abs_diff((&raw const more).addr()) > MOST_STACK {
            self.start = 0;
            return Err(io::ErrorKind::Other.into());
        }
        self.bytes.extend_from_slice(more);
        Ok(more.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Gives `read` what [`encode`] wrote.
pub fn decode(
    bytes: &[u8],
    read: &mut dyn FnMut(&mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<()>,
) -> Result<(), String> {
    let mut from = rmp_serde::Deserializer::from_read_ref(bytes);
    match Hollow::read(bytes) {
        Some(hollow) => read(&mut <dyn erased_serde::Deserializer<'_>>::erase(hollow)),
        None => read(&mut <dyn erased_serde::Deserializer<'_>>::erase(&mut from)),
    }
    .map_err(|error| error.to_string())
}

/// What [`encode`] wrote, as a `T`.
pub fn decode_as<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let mut value = None;
    decode(bytes, &mut |from| T::deserialize(from).map(|read| value = Some(read)))?;
    Ok(value.expect("it was read"))
}

/// A type whose [`Field`] is compiled already.
pub trait Usual {
    /// Itself.
    fn as_field(&mut self) -> &mut dyn Field;
}

macro_rules! usual {
    ($($type:ty),+) => {$(
        impl Usual for $type {
            #[inline(never)]
            fn as_field(&mut self) -> &mut dyn Field {
                self
            }
        }
    )+};
}

usual!(bool, i32, u32, u64, usize, f32, f64, String, Vec2, Vec3, IVec2, Quat, Color);
usual!(Option<f32>, Option<Vec2>, Option<EntityId>, Vec<f32>, Vec<Vec2>, Vec<String>);

/// Method look-up finds `__sideline_field` here, or else in [`WithSerde`] or [`WithoutSerde`].
pub struct Probe<'a, T>(pub &'a mut T);

impl<'a, T: Usual> Probe<'a, T> {
    /// The field.
    pub fn __sideline_field(self) -> Option<&'a mut dyn Field> {
        Some(self.0.as_field())
    }
}

/// A field of any other type that serde can handle.
pub trait WithSerde<'a> {
    /// The field.
    fn __sideline_field(self) -> Option<&'a mut dyn Field>;
}

impl<'a, T: Field> WithSerde<'a> for Probe<'a, T> {
    fn __sideline_field(self) -> Option<&'a mut dyn Field> {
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

impl<T> WithoutSerde for &Probe<'_, T> {}
