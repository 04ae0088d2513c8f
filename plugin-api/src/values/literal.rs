//! The values and types of the literals that a line takes as parameters.

/// The value that a literal has in the line that is being run.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// In two's complement.
    Integer(u128),
    /// A float, parsed at both widths, since rounding twice can give a different number.
    Float(f32, f64),
    /// `true` or `false`.
    Bool(bool),
    /// A string.
    Text(&'static str),
}

/// The type that rustc inferred for a literal, as far as it limits the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// A signed integer with this many bits.
    Signed(u32),
    /// An unsigned integer with this many bits.
    Unsigned(u32),
    /// `f32`.
    Single,
    /// A type that can hold every literal of its kind.
    Full,
}
