//! The values and types of the literals that a line takes as parameters.

/// The value that a literal has in the line that is being run.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// In two's complement.
    Integer(u128),
    /// Read at both widths, since rounding twice can give another number.
    Float(f32, f64),
    /// `true` or `false`.
    Bool(bool),
    /// A string.
    Text(&'static str),
}

/// The type that rustc inferred for a literal, as far as it limits the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// A signed integer of so many bits.
    Signed(u32),
    /// An unsigned integer of so many bits.
    Unsigned(u32),
    /// `f32`.
    Single,
    /// It holds every value of its kind.
    Full,
}
