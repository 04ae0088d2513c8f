//! What a compiled line says about the declared types in it.
//!
//! Two builds of a declared type have one `TypeId` if they have one name. Before a line runs, the
//! engine compares these statements with those of the earlier lines.

use std::any::TypeId;

/// The parts of one declaration that its text alone does not decide, as rustc resolved them.
#[derive(Debug)]
pub struct Layout {
    /// The types of its fields, or the type of a static.
    pub types: &'static [TypeId],
    /// Its discriminants, and the constants within fields of generic types.
    pub numbers: &'static [i128],
}

/// A constant cannot borrow this if `T` has interior mutability, so rustc's error tells whether a
/// static of that type can change.
pub const fn absent<T>() -> Option<T> {
    None
}
