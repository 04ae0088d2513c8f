//! Encodes and decodes values as MessagePack.

use std::io;

use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use crate::base::nested_some::{NIL, NestedSome};

/// Encodes a value as MessagePack, which unlike JSON supports NaN and map keys of any type.
pub fn encode(value: &dyn erased_serde::Serialize) -> Result<Vec<u8>, String> {
    encode_inline(value).map(Encoded::into_vec)
}

/// Encoded bytes. A number or a small struct fits without an allocation.
pub(crate) type Encoded = SmallVec<[u8; 16]>;

pub(crate) fn encode_inline(value: &dyn erased_serde::Serialize) -> Result<Encoded, String> {
    let mut bytes = DepthLimitedWriter { bytes: Encoded::new(), start: (&raw const value).addr() };
    let written = rmp_serde::encode::write_named(&mut bytes, value);
    match written {
        Err(_) if bytes.start == 0 => Err("it is nested too deeply".into()),
        Err(error) => Err(error.to_string()),
        Ok(()) if size_of_val(value) > 0 && bytes.bytes[..] == NIL => {
            Ok(NestedSome::write(value).map_or(bytes.bytes, |nested| Encoded::from_slice(&nested)))
        }
        Ok(()) => Ok(bytes.bytes),
    }
}

/// A writer that fails before serialising a long chain of boxes can overflow the stack. It can
/// check the depth in `write`, because each level of nesting writes something.
struct DepthLimitedWriter {
    bytes: Encoded,
    /// The stack address at which writing began, or 0 once the depth limit has been exceeded.
    start: usize,
}

impl io::Write for DepthLimitedWriter {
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

/// Calls `read` with a deserializer for bytes that [`encode`] wrote.
pub fn decode(
    bytes: &[u8],
    read: &mut dyn FnMut(&mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<()>,
) -> Result<(), String> {
    let mut from = rmp_serde::Deserializer::from_read_ref(bytes);
    match NestedSome::read(bytes) {
        Some(nested) => read(&mut <dyn erased_serde::Deserializer<'_>>::erase(nested)),
        None => read(&mut <dyn erased_serde::Deserializer<'_>>::erase(&mut from)),
    }
    .map_err(|error| error.to_string())
}

/// Decodes bytes that [`encode`] wrote as a `T`.
pub fn decode_as<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let mut value = None;
    decode(bytes, &mut |from| T::deserialize(from).map(|read| value = Some(read)))?;
    Ok(value.expect("it was read"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_depth_comes_back() {
        for value in [None, Some(None), Some(Some(None)), Some(Some(Some(())))] {
            assert_eq!(decode_as(&encode(&value).unwrap()), Ok(value));
        }
    }
}
