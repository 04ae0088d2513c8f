//! Represents a literal that a build takes as a parameter, and decides whether another value fits
//! its type.

use std::ops::Range;

use sideline_common::messages::line::Width;
use syn::Lit;

const INTEGER_SUFFIXES: [&str; 12] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

#[derive(Clone, Debug)]
pub struct Literal {
    /// The range of the literal in the typed text, including a leading minus.
    pub range: Range<usize>,
    pub value: Value,
    pub suffix: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `-0` counts as negative too, because an unsigned type rejects it.
    Integer {
        is_negative: bool,
        magnitude: u128,
    },
    Float(f32, f64),
    Bool(bool),
    Text(String),
}

impl Literal {
    /// Returns `None` for a kind of literal that cannot be a parameter, and for one that rustc may
    /// report an error or a warning about.
    pub fn read(literal: &Lit, minus: Option<usize>) -> Option<Self> {
        let written = literal.span().byte_range();
        let suffix = ["", "f32", "f64"]
            .into_iter()
            .chain(INTEGER_SUFFIXES)
            .find(|&known| known == literal.suffix())?;
        let is_integer = INTEGER_SUFFIXES.contains(&suffix);
        let float = |digits: &str| {
            let text = format!("{}{digits}", if minus.is_some() { "-" } else { "" });
            Some(Value::Float(text.parse().ok()?, text.parse().ok()?))
        };
        let value = match literal {
            Lit::Int(number) if is_integer || suffix.is_empty() => Value::Integer {
                is_negative: minus.is_some(),
                magnitude: number.base10_parse().ok()?,
            },
            Lit::Int(number)
                if !number.to_string().starts_with("0b")
                    && !number.to_string().starts_with("0o") =>
            {
                float(number.base10_digits())?
            }
            Lit::Float(number) if !is_integer => float(number.base10_digits())?,
            Lit::Bool(truth) if minus.is_none() => Value::Bool(truth.value),
            // rustc has rules of its own for line ends in a string.
            Lit::Str(text)
                if minus.is_none()
                    && suffix.is_empty()
                    && !text.token().to_string().contains(char::is_control) =>
            {
                Value::Text(text.value())
            }
            _ => return None,
        };
        Some(Self { range: minus.unwrap_or(written.start)..written.end, value, suffix })
    }

    /// Returns what represents the literal in a line's shape, which is everything that decides its
    /// type.
    pub fn kind(&self) -> (&'static str, &'static str) {
        let class = match self.value {
            Value::Integer { .. } => "integer",
            Value::Float(..) => "float",
            Value::Bool(_) => "bool",
            Value::Text(_) => "text",
        };
        (class, self.suffix)
    }

    /// Whether it is the least or the greatest value of some integer type.
    pub fn is_a_limit(&self) -> bool {
        let Value::Integer { is_negative, magnitude } = self.value else { return false };
        let power = if is_negative { magnitude } else { magnitude.wrapping_add(1) };
        magnitude == 0 || power == 0 || power >= 128 && power.is_power_of_two()
    }

    /// Whether rustc would accept this literal in place of `compiled`. `inferred` is the type of
    /// `compiled`, which is known once its build has run.
    pub fn can_replace(&self, compiled: &Self, inferred: Option<Width>) -> bool {
        const BITS: [u32; 5] = [8, 16, 32, 64, 128];
        let integers =
            BITS.into_iter().flat_map(|bits| [Width::Signed(bits), Width::Unsigned(bits)]);
        let mut possible =
            integers.chain([Width::Single, Width::Full]).filter(|&width| compiled.fits(width));
        inferred.map_or_else(|| possible.all(|width| self.fits(width)), |width| self.fits(width))
    }

    fn fits(&self, width: Width) -> bool {
        match (&self.value, width) {
            (&Value::Integer { is_negative, magnitude }, Width::Signed(bits)) => {
                magnitude < (1 << (bits - 1)) + u128::from(is_negative)
            }
            (&Value::Integer { is_negative, magnitude }, Width::Unsigned(bits)) => {
                !is_negative && magnitude <= u128::MAX >> (128 - bits)
            }
            (Value::Float(single, _), Width::Single) => single.is_finite(),
            (Value::Float(_, double), Width::Full) => double.is_finite(),
            (Value::Bool(_) | Value::Text(_), Width::Full) => true,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<Literal> {
        let digits = text.trim_start_matches('-');
        Literal::read(&syn::parse_str(digits).unwrap(), (digits != text).then_some(0))
    }

    #[test]
    fn a_value_must_fit_every_type_that_the_compiled_one_may_have() {
        for (compiled, inferred, new, fits) in [
            ("5", None, "127", true),
            ("5", None, "128", false),
            ("5", None, "-1", false),
            ("200", None, "0xff", true),
            ("-1", None, "-128", true),
            ("5", Some(Width::Unsigned(8)), "255", true),
            ("5", Some(Width::Unsigned(8)), "-0", false),
            ("5", Some(Width::Signed(128)), "170141183460469231731687303715884105728", false),
            ("1.0", None, "-3e38", true),
            ("1.0", None, "4e38", false),
            ("1.0", Some(Width::Full), "4e38", true),
            ("1.0", Some(Width::Full), "1e999", false),
        ] {
            assert_eq!(
                read(new).unwrap().can_replace(&read(compiled).unwrap(), inferred),
                fits,
                "{compiled} {new}"
            );
        }
    }

    #[test]
    fn what_rustc_may_object_to_is_no_parameter() {
        for text in [
            "1u7",
            "1.0u8",
            "0b1f32",
            "'a'",
            "b\"a\"",
            "\"a\"b",
            "\"a\r\nb\"",
            "-true",
            "340282366920938463463374607431768211456",
        ] {
            assert!(read(text).is_none(), "{text}");
        }
    }
}
