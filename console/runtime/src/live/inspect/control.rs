//! Chooses the control for a value by its type.

use sideline_common::messages::schema::{Kind, Scalar};

use crate::live::reflect::{Names, Value};
use crate::types::inspection::{Control, Number};

/// A longer text is not edited in a row.
const LONGEST_TEXT: usize = 1024;

const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

pub fn control_of(value: Value<'_>, names: &dyn Names) -> Option<Control> {
    match &value.kind.kind {
        Kind::Scalar(Scalar::Bool) => Some(Control::Bool(value.bits()? != 0)),
        Kind::Scalar(_) => number_of(value).map(Control::Number),
        Kind::Enum { variants, .. } if !value.kind.name.starts_with("core::") => {
            let plain = Vec::from_iter(variants.iter().filter(|it| it.fields.is_empty()));
            let path = plain.first().and_then(|_| names.spell(value.kind.path()))?;
            Some(Control::Variants(
                plain.iter().map(|it| (it.name.clone(), format!("{path}::{}", it.name))).collect(),
            ))
        }
        Kind::Struct(fields) if (2..=4).contains(&fields.len()) => {
            let numbers = fields.iter().map(|it| {
                Some((it.name.clone(), number_of(value.field(it)).filter(|_| it.is_public)?))
            });
            let numbers: Vec<_> = numbers.collect::<Option<_>>()?;
            let is_channel = |((name, number), channel): (&(String, Number), &str)| {
                (*name == channel || *name == channel[..1])
                    && ["f32", "f64", "u8"].contains(&&*number.type_name)
            };
            if numbers.len() > 2 && numbers.iter().zip(CHANNELS).all(is_channel) {
                return Some(Control::Color(numbers));
            }
            let is_vector =
                numbers.iter().zip(["x", "y", "z", "w"]).all(|((name, _), axis)| name == axis);
            is_vector.then_some(Control::Vector(numbers))
        }
        _ => {
            let text = value
                .text()
                .filter(|text| text.len() <= LONGEST_TEXT && value.kind.name != "&mut str")?;
            Some(Control::Text { text: text.into(), is_owned: value.kind.name != "&str" })
        }
    }
}

fn number_of(value: Value<'_>) -> Option<Number> {
    let is_number =
        matches!(value.kind.kind, Kind::Scalar(Scalar::Signed | Scalar::Unsigned | Scalar::Float));
    let text = value.scalar().filter(|_| is_number)?;
    Some(Number { text, type_name: value.kind.name.clone(), bits: value.kind.size as u32 * 8 })
}
