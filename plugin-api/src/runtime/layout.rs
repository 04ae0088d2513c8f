//! What a compiled line reports about the layout of the types that the user has declared.
//!
//! Two builds of a declared type have the same `TypeId` if they have the same name. So before a
//! line runs, the engine compares its layouts with those of earlier lines.

use std::any::TypeId;

/// The parts of a declaration that its text alone does not determine, as rustc resolved them.
#[derive(Debug)]
pub struct Layout {
    /// The types of its fields, or the type of a static.
    pub types: &'static [TypeId],
    /// A -1, its discriminants, and the constants within fields of generic types.
    pub numbers: &'static [i128],
}

/// Tests a type for interior mutability. A constant cannot borrow this value if `T` has any, so
/// rustc's error reveals whether a static of that type can change.
pub const fn absent<T>() -> Option<T> {
    None
}
