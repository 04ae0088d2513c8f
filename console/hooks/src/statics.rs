//! Declares lazy values and thread-locals under names by which a patch finds the game's.

use std::cell::UnsafeCell;
use std::ops::Deref;

/// Takes the place of `lazy_static!`. Its first arguments are the start of each symbol's name, and
/// the crate that has the original.
#[macro_export]
macro_rules! lazy_static {
    ($symbol:literal, $original:ident;
        $($(#[$attribute:meta])* $visibility:vis static ref $name:ident: $kind:ty = $value:expr;)*
    ) => {$(
        $(#[$attribute])*
        $visibility struct $name {
            _private: (),
        }

        $visibility static $name: $name = $name { _private: () };

        impl $crate::std::ops::Deref for $name {
            type Target = $kind;

            fn deref(&self) -> &$kind {
                #[unsafe(export_name = concat!($symbol, stringify!($name)))]
                static __SIDELINE_CELL: $crate::std::sync::LazyLock<$kind> =
                    $crate::std::sync::LazyLock::new(|| $value);
                &__SIDELINE_CELL
            }
        }

        impl $original::LazyStatic for $name {
            fn initialize(lazy: &Self) {
                let _ = &**lazy;
            }
        }
    )*};
}

/// Takes the place of a `thread_local!` inside a function, whose symbol would not be exported.
#[macro_export]
macro_rules! thread_local {
    ($symbol:literal;
        $($(#[$attribute:meta])* $visibility:vis static $name:ident: $kind:ty = $value:expr);* $(;)?
    ) => {$(
        $(#[$attribute])*
        #[unsafe(export_name = concat!($symbol, stringify!($name)))]
        static $name: $crate::Opaque<$crate::std::thread::LocalKey<$kind>> = {
            $crate::std::thread_local!(static __SIDELINE_KEY: $kind = $value);
            $crate::Opaque::new(__SIDELINE_KEY)
        };
    )*};
}

/// A value that never changes. The cell only keeps the optimiser from using a patch's own copy.
pub struct Opaque<T>(UnsafeCell<T>);

#[expect(unsafe_code, reason = "the cell is never written")]
// SAFETY: it gives out nothing but `&T`.
unsafe impl<T: Sync> Sync for Opaque<T> {}

impl<T> Opaque<T> {
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }
}

impl<T> Deref for Opaque<T> {
    type Target = T;

    #[expect(unsafe_code, reason = "the cell is never written")]
    fn deref(&self) -> &T {
        // SAFETY: no `&mut T` is ever made.
        unsafe { &*self.0.get() }
    }
}
