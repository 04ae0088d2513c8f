//! Encodes values such as `Some(())` and `Some(None)`, which plain MessagePack cannot tell from
//! `None`.

use std::fmt;

use serde::de::{Visitor, value};
use serde::ser::Impossible;
use serde::{Deserializer, Serialize, Serializer};

/// MessagePack's `()` and `None`.
pub const NIL: [u8; 1] = [0xc0];
/// The header of a MessagePack extension value of type 1 that holds one byte.
const EXTENSION: [u8; 2] = [0xd4, 1];

/// The number of `Some`s that are wrapped around a `()` or a `None`.
pub struct NestedSome(u8);

impl NestedSome {
    /// Encodes a value that MessagePack wrote as [`NIL`]. Returns `None` if it contains no `Some`.
    pub fn write(value: &dyn erased_serde::Serialize) -> Option<[u8; 3]> {
        let depth = value.serialize(Self(0)).ok().filter(|&depth| depth > 0)?;
        Some([EXTENSION[0], EXTENSION[1], depth])
    }

    pub fn read(bytes: &[u8]) -> Option<Self> {
        bytes.strip_prefix(&EXTENSION)?.first().copied().map(Self)
    }
}

macro_rules! refuse {
    ($($method:ident($($argument:ty),*) -> $result:ty;)+) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$result, fmt::Error> {
            Err(fmt::Error)
        }
    )+};
}

type Name = &'static str;
type Never = Impossible<u8, fmt::Error>;

/// This serializer counts the `Some`s, and fails for any other kind of value.
impl Serializer for NestedSome {
    type Ok = u8;
    type Error = fmt::Error;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStruct = Never;
    type SerializeStructVariant = Never;

    fn serialize_unit(self) -> Result<u8, fmt::Error> {
        Ok(self.0)
    }

    fn serialize_none(self) -> Result<u8, fmt::Error> {
        Ok(self.0)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<u8, fmt::Error> {
        inner.serialize(Self(self.0.checked_add(1).ok_or(fmt::Error)?))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        inner: &T,
    ) -> Result<u8, fmt::Error> {
        inner.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        _: Name,
        _: &T,
    ) -> Result<u8, fmt::Error> {
        Err(fmt::Error)
    }

    refuse! {
        serialize_bool(bool) -> u8; serialize_char(char) -> u8;
        serialize_i8(i8) -> u8; serialize_i16(i16) -> u8; serialize_i32(i32) -> u8;
        serialize_u8(u8) -> u8; serialize_u16(u16) -> u8; serialize_u32(u32) -> u8;
        serialize_i64(i64) -> u8; serialize_u64(u64) -> u8;
        serialize_f32(f32) -> u8; serialize_f64(f64) -> u8;
        serialize_str(&str) -> u8; serialize_bytes(&[u8]) -> u8;
        serialize_unit_struct(Name) -> u8; serialize_unit_variant(Name, u32, Name) -> u8;
        serialize_seq(Option<usize>) -> Never; serialize_map(Option<usize>) -> Never;
        serialize_tuple(usize) -> Never; serialize_tuple_struct(Name, usize) -> Never;
        serialize_tuple_variant(Name, u32, Name, usize) -> Never;
        serialize_struct(Name, usize) -> Never;
        serialize_struct_variant(Name, u32, Name, usize) -> Never;
    }
}

impl<'de> Deserializer<'de> for NestedSome {
    type Error = value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, value::Error> {
        match self.0 {
            0 => visitor.visit_unit(),
            depth => visitor.visit_some(Self(depth - 1)),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: Name,
        visitor: V,
    ) -> Result<V::Value, value::Error> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
