//! Tells whether two values are the same, and what an element is known by.

#![expect(unsafe_code, reason = "it compares the bytes of whole sequences")]

use sideline_common::messages::schema::Kind;

use super::value::{Label, Value};

/// The fields by which an element is known, the best first.
const NAMING_FIELDS: [&str; 6] = ["name", "id", "uid", "handle", "label", "title"];

/// A key is compared only to this depth.
const DEEPEST_KEY: usize = 32;

impl<'a> Value<'a> {
    /// `self` must be in a snapshot. What cannot be read, such as the content of a lock, counts as equal.
    pub fn equals(self, other: Self) -> bool {
        if let Some((own, others)) = self.bytes().zip(other.bytes()) {
            return own == others;
        }
        let is_same_key = |labels| match labels {
            (Label::Key(own), Label::Key(others)) => own.equals(others),
            _ => true,
        };
        match self.kind.kind {
            _ if self.left_out_len().is_some() => false,
            Kind::Cell { .. } => {
                self.inner().is_none_or(|own| other.inner().is_none_or(|it| own.equals(it)))
            }
            _ if self.variant().map(|it| it.tag) != other.variant().map(|it| it.tag)
                || self.len() != other.len() =>
            {
                false
            }
            _ if let Some((own, others)) = self.dense_items().zip(other.dense_items()) => {
                own == others
            }
            _ => (self.parts(0).zip(other.parts(0)))
                .all(|((a, own), (b, others))| is_same_key((a, b)) && own.equals(others)),
        }
    }

    /// Returns the bytes of its elements, if they lie side by side and have no padding.
    pub fn dense_items(self) -> Option<&'a [u8]> {
        let items = self.items().filter(|it| it.run_from(0) == it.len)?;
        let item = Some(self.type_at(items.item)).filter(|it| it.is_dense)?;
        // SAFETY: all these bytes are initialised.
        Some(unsafe {
            std::slice::from_raw_parts(items.address(0, item.size), items.len * item.size)
        })
    }

    /// Returns bytes that are the same for equal keys, in a snapshot and in the game.
    pub fn encoded(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        Self { left_out: self.left_out.or(Some(&[])), ..self }.encode(&mut bytes, 0);
        bytes
    }

    fn encode(self, bytes: &mut Vec<u8>, depth: usize) {
        if let Some(own) = self.bytes() {
            return bytes.extend(own);
        }
        bytes.extend(
            self.variant().map_or("", |it| &it.name).bytes().chain(self.len().to_ne_bytes()),
        );
        match self.dense_items() {
            Some(own) => bytes.extend(own),
            None => self
                .parts(0)
                .take_while(|_| depth < DEEPEST_KEY)
                .for_each(|(_, part)| part.encode(bytes, depth + 1)),
        }
    }

    /// Returns the field that tells it from the other elements of a collection.
    pub fn identity(self) -> Option<Self> {
        let this = self.content();
        let named = |name: &&str| this.fields().iter().find(|field| field.name == *name);
        match (NAMING_FIELDS.iter().find_map(named), this.variant()) {
            (Some(field), _) => Some(this.field(field)),
            (_, Some(variant))
                if let [only] = &variant.fields[..]
                    && matches!(this.field(only).kind.kind, Kind::Struct(_)) =>
            {
                this.field(only).identity()
            }
            _ => None,
        }
    }

    /// Returns what is behind its pointers and cells.
    pub fn content(self) -> Self {
        std::iter::successors(Some(self), |it| it.inner()).take(DEEPEST_KEY).last().unwrap_or(self)
    }
}
