//! Helps the mirror to give an edited future a type of its own.

/// A future captures this, which puts the number into its `TypeId`.
pub struct Mark<const HASH: u64>;

/// The result of an `async fn`. Because this crate has the 2024 edition, it captures every lifetime.
#[macro_export]
macro_rules! future {
    ($output:ty) => {
        impl $crate::std::future::Future<Output = $output>
    };
}

/// The type `!`, which can be written only as the result of a function.
pub type Never = <fn() -> ! as Function>::Output;

pub trait Function {
    type Output;
}

impl<T> Function for fn() -> T {
    type Output = T;
}
