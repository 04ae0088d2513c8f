//! Writes values as text: a short one to show, and a literal to compile.

use sideline_api::runtime::short_type_name;
use sideline_common::messages::schema::{Kind, Scalar};

use super::value::{Label, Value};

/// A summary has at most about this many bytes, and shows parts to this depth.
const LONGEST_SUMMARY: usize = 80;
const DEEPEST_SUMMARY: usize = 3;

const LONGEST_LITERAL: usize = 4096;

/// Writes the bits of a number, a `bool` or a `char` as `Debug` would.
pub fn scalar(kind: Scalar, size: usize, bits: u128) -> String {
    let unused = 128 - 8 * size as u32;
    match kind {
        Scalar::Signed => ((bits << unused).cast_signed() >> unused).to_string(),
        Scalar::Unsigned => bits.to_string(),
        Scalar::Float if size == 4 => format!("{:?}", f32::from_bits(bits as u32)),
        Scalar::Float => format!("{:?}", f64::from_bits(bits as u64)),
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::Char => format!("{:?}", char::from_u32(bits as u32).unwrap_or_default()),
    }
}

/// Turns what [`scalar`] has written for a type of this name into an expression.
pub fn literal_of(text: String, type_name: &str) -> String {
    match &*text {
        "inf" => format!("{type_name}::INFINITY"),
        "-inf" => format!("{type_name}::NEG_INFINITY"),
        "NaN" => format!("{type_name}::NAN"),
        _ => text,
    }
}

impl Value<'_> {
    pub fn scalar(self) -> Option<String> {
        let (Kind::Scalar(kind) | Kind::Atomic(kind)) = self.kind.kind else { return None };
        Some(scalar(kind, self.kind.size, self.bits()?))
    }

    pub fn short_type_name(self) -> String {
        let defaults = [", alloc::alloc::Global", ", std::hash::random::RandomState"];
        short_type_name(
            &defaults.iter().fold(self.kind.name.clone(), |name, it| name.replace(it, "")),
        )
    }

    /// Returns an expression for a number, a text, or a variant without fields. `spell` gives the
    /// path by which a line names a type.
    pub fn literal(self, spell: &dyn Fn(&str) -> Option<String>) -> Option<String> {
        match (self.text(), self.variant()) {
            (Some(text), _) if text.len() > LONGEST_LITERAL => None,
            (Some(text), _) if self.kind.name == "&str" => Some(format!("{text:?}")),
            (Some(text), _) => Some(format!("{text:?}.into()")),
            (_, Some(variant)) if !variant.fields.is_empty() => None,
            (_, Some(_)) if self.kind.path() == "core::option::Option" => Some("None".into()),
            (_, Some(variant)) => Some(format!("{}::{}", spell(self.kind.path())?, variant.name)),
            _ => Some(literal_of(self.scalar()?, &self.kind.name)),
        }
    }

    /// Returns one short row.
    pub fn summary(self) -> String {
        let mut text = String::new();
        self.summarise(&mut text, 0);
        text
    }

    fn summarise(self, text: &mut String, depth: usize) {
        let this = self.content();
        if let Some(own) = this.text() {
            let start = &own[..own.floor_char_boundary(LONGEST_SUMMARY)];
            return *text +=
                &format!("{start:?}{}", if start.len() < own.len() { "…" } else { "" });
        } else if let Some(own) = this.scalar() {
            return *text += &own;
        }
        let (name, fields) = (this.variant().map_or("", |it| &it.name), this.fields());
        let is_numbered = fields.first().is_some_and(|it| it.name == "0");
        let brackets = match this.kind.kind {
            Kind::Cell { .. } => return *text += "<in use>",
            Kind::Address | Kind::Opaque | Kind::Pointer { .. } => {
                return *text += &format!("<{}>", this.short_type_name());
            }
            Kind::Struct(_) if fields.is_empty() => return *text += &this.short_type_name(),
            Kind::Enum { .. } if fields.is_empty() => return *text += name,
            Kind::Struct(_) if is_numbered && fields.len() == 1 && depth < DEEPEST_SUMMARY * 2 => {
                return this.field(&fields[0]).summarise(text, depth + 1);
            }
            _ if is_numbered => ["(", ")"],
            _ if this.item_type().is_some() => ["[", "]"],
            _ => ["{", "}"],
        };
        if depth == 0 && fields.is_empty() && this.len() > 4 {
            *text += &format!("{} × ", this.len());
        }
        *text += &format!("{name}{}", brackets[0]);
        let parts = this
            .parts(0)
            .filter(|(label, part)| part.kind.size > 0 || !matches!(label, Label::Field(_)));
        for (at, (label, part)) in parts.enumerate() {
            *text += if at > 0 { ", " } else { "" };
            if text.len() > LONGEST_SUMMARY || depth >= DEEPEST_SUMMARY {
                *text += "…";
                break;
            }
            match label {
                Label::Field(field) if !is_numbered => *text += &format!("{}: ", field.name),
                Label::Key(key) => {
                    key.summarise(text, depth + 1);
                    if part.kind.size == 0 {
                        continue;
                    }
                    *text += ": ";
                }
                _ => {}
            }
            part.summarise(text, depth + 1);
        }
        *text += brackets[1];
    }
}
