//! An assignment to a place that no root leads to, such as a component or a static. The text of the
//! place finds it again.

#![expect(unsafe_code, reason = "it reads and writes the bytes of a place that a line reports")]

use std::mem::MaybeUninit;

use sideline_api::runtime::may_borrow;
use sideline_api::runtime::places::Place;
use sideline_common::messages::schema::Scalar;

use crate::live::reflect::{literal_of, scalar};

const LARGEST: usize = 4096;

type Bytes = Box<[MaybeUninit<u8>]>;

#[derive(Clone)]
pub struct Remote {
    pub text: String,
    pub type_name: &'static str,
    /// The version of the scope, if the text uses a variable.
    pub scope_version: Option<u64>,
    pub values: [Bytes; 2],
}

impl Remote {
    /// Returns `None` unless the place's bytes are all that it is.
    ///
    /// # Safety
    ///
    /// The place must be valid.
    pub unsafe fn before(place: Place, text: &str, scope_version: Option<u64>) -> Option<Self> {
        let (type_name, text) = (place.type_name, text.into());
        let is_plain = !place.needs_drop && !may_borrow(type_name) && place.size <= LARGEST;
        is_plain.then(|| Self {
            text,
            type_name,
            scope_version,
            // SAFETY: the caller guarantees it.
            values: [(); 2].map(|()| unsafe { bytes_of(place) }),
        })
    }

    /// # Safety
    ///
    /// The place must be valid, and the one that `before` was given.
    pub unsafe fn after(&mut self, place: Place) {
        // SAFETY: the caller guarantees it.
        self.values[1] = unsafe { bytes_of(place) };
    }

    /// Writes one of its values, and returns the one that was there. It does nothing to another type.
    ///
    /// # Safety
    ///
    /// The place must be valid and borrowed mutably, and the bytes must have been read from its type.
    pub unsafe fn write(&self, place: Place, value: &Bytes) -> Option<Bytes> {
        (place.type_name == self.type_name && place.size == value.len()).then(|| {
            // SAFETY: the caller guarantees it, and the type owns nothing.
            unsafe {
                let old = bytes_of(place);
                place.address.copy_from_nonoverlapping(value.as_ptr().cast(), place.size);
                old
            }
        })
    }

    /// Returns its values as literals, if it is a number or a `bool`.
    pub fn literals(&self) -> Option<[String; 2]> {
        let (letter, width) = self.type_name.split_at_checked(1)?;
        let kind = match (letter, width.parse::<u8>().is_ok() || width == "size") {
            ("i", true) => Scalar::Signed,
            ("u", true) => Scalar::Unsigned,
            ("f", true) => Scalar::Float,
            _ => (self.type_name == "bool").then_some(Scalar::Bool)?,
        };
        Some(self.values.each_ref().map(|bytes| {
            // SAFETY: a number has no padding.
            let bits = bytes
                .iter()
                .rev()
                .fold(0, |bits, byte| bits << 8 | u128::from(unsafe { byte.assume_init() }));
            literal_of(scalar(kind, bytes.len(), bits), self.type_name)
        }))
    }
}

unsafe fn bytes_of(place: Place) -> Bytes {
    // SAFETY: the callers guarantee that the place is valid.
    unsafe { std::slice::from_raw_parts(place.address.cast(), place.size) }.into()
}
