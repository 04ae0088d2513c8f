//! Passes the literals of a line as parameters, so that one build serves all lines that differ only
//! in their literals.

use crate::runtime::services::Services;
pub use crate::values::literal::{Value, Width};

/// A type that a literal can have.
pub trait Literal {
    /// Returns the line's next parameter. `self` is the literal that was compiled, and only fixes
    /// the type.
    fn next(self, services: &mut Services) -> Self;
}

macro_rules! implement {
    ($($type:ty),+ => $width:expr, $pattern:pat => $value:expr) => {$(
        impl Literal for $type {
            #[inline(never)]
            fn next(self, services: &mut Services) -> Self {
                let value = services.literals[services.widths.len()];
                services.widths.push($width);
                match value {
                    $pattern => $value,
                    _ => unreachable!("lines of one shape have literals of the same kinds"),
                }
            }
        }
    )+};
}

implement!(i8, i16, i32, i64, i128, isize => Width::Signed(Self::BITS), Value::Integer(bits) => bits as Self);
implement!(u8, u16, u32, u64, u128, usize => Width::Unsigned(Self::BITS), Value::Integer(bits) => bits as Self);
implement!(f32 => Width::Single, Value::Float(single, _) => single);
implement!(f64 => Width::Full, Value::Float(_, double) => double);
implement!(bool => Width::Full, Value::Bool(value) => value);
implement!(&'static str => Width::Full, Value::Text(text) => text);
