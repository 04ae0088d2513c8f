//! Supports the `Debug` impls that the mirror adds.

use std::any::type_name;
use std::fmt::{self, Debug};

use crate::agent::agent;

/// Turns a reference to a field into something with `Debug`, whether or not its type has that.
#[macro_export]
macro_rules! field {
    ($field:expr) => {{
        use $crate::WithoutDebug as _;
        $crate::Field($field).__sideline_shown()
    }};
}

/// `__sideline_shown` resolves to the inherent method if `T` is `Debug`, and otherwise to the
/// method of [`WithoutDebug`].
pub struct Field<'a, T: ?Sized>(pub &'a T);

impl<'a, T: Debug + ?Sized> Field<'a, T> {
    pub fn __sideline_shown(self) -> &'a T {
        self.0
    }
}

pub trait WithoutDebug {
    fn __sideline_shown(self) -> TypeOnly;
}

impl<T: ?Sized> WithoutDebug for Field<'_, T> {
    fn __sideline_shown(self) -> TypeOnly {
        TypeOnly(type_name::<T>())
    }
}

pub struct TypeOnly(&'static str);

impl Debug for TypeOnly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", agent().map_or(self.0.into(), |agent| agent.short_type_name(self.0)))
    }
}

/// Returns the name at the end of an impl's marker. Because this is never inlined, the whole marker
/// stays in any machine code that uses the impl.
#[inline(never)]
pub fn label(marker: &'static str) -> &'static str {
    marker.rsplit(' ').next().unwrap_or(marker)
}
