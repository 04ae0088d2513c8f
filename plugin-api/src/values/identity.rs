//! Lets a function infer a trait's type argument without having a type parameter for it.

/// Implemented by every type, so `impl Identity<Type: Point<N, impl Sized>>` accepts any point.
///
/// Rust allows one `impl Trait` inside another only in an associated type's bound. A named type
/// parameter in its place would break calls such as `draw.circle::<2>(…)`.
pub trait Identity {
    /// The implementing type.
    type Type;

    /// Returns `self`.
    fn value(self) -> Self::Type;
}

impl<T> Identity for T {
    type Type = T;

    fn value(self) -> T {
        self
    }
}
