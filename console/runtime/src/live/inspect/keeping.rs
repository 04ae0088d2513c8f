//! Describes a value for `:keep`: the way to each number or text in it, with the types on that way.

use sideline_common::messages::keep::{Keeping, Leaf, Literal, Segment};
use sideline_common::text::syntax::{Syntax, scan};

use super::rows::Known;
use crate::live::reflect::Value;

const MOST_LEAVES: usize = 64;

/// Splits the fields and the literal indices off the end of a place.
pub fn split_fields<'a>(place: &'a str, known: &dyn Known) -> (&'a str, Vec<&'a str>) {
    let (mut base, mut fields) = (place.trim(), Vec::new());
    loop {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_#".contains(c))
        };
        let index = base
            .strip_suffix(']')
            .and_then(|it| it.rsplit_once('['))
            .filter(|it| it.1.parse::<usize>().is_ok());
        let is_prefixed = scan(base)
            .first()
            .is_none_or(|(range, syntax)| *syntax == Syntax::Mark && &base[range.clone()] != "(");
        match index.or(base.rsplit_once('.').filter(|it| is_name(it.1))).filter(|_| !is_prefixed) {
            Some((rest, name)) => {
                base = rest;
                fields.insert(0, name.trim_start_matches("r#"));
            }
            None if known.is_field(base) => return ("*self", [&[base], &fields[..]].concat()),
            None => return (if base == "self" { "*self" } else { base }, fields),
        }
    }
}

/// `value` is that of the base.
pub fn keeping_of(
    place: &str,
    (base, fields): (&str, &[&str]),
    mut value: Value<'_>,
) -> Result<Keeping, String> {
    let mut way = Vec::new();
    for name in fields {
        let whole = value.content();
        let at = whole
            .fields()
            .iter()
            .position(|it| it.name == *name)
            .or(name.parse().ok().filter(|_| !whole.is_map()));
        let found = at.and_then(|at| Some((segment(whole, at), whole.part(at)?.1)));
        let (step, part) =
            found.ok_or_else(|| format!("a `{}` has no part `{name}`", whole.short_type_name()))?;
        way.push(step);
        value = part;
    }
    let mut leaves = Vec::new();
    add_leaves(value, &mut way, &mut leaves).ok_or_else(|| {
        format!(
            "`{place}` is a `{}`, which no few literals give; keep one of its numbers or texts",
            value.short_type_name()
        )
    })?;
    let root = base
        .trim_start_matches('*')
        .rsplit("::")
        .next()
        .filter(|it| it.chars().all(|c| c.is_alphanumeric() || c == '_'));
    Ok(Keeping { place: place.into(), root: root.map(String::from), leaves })
}

fn segment(whole: Value<'_>, position: usize) -> Segment {
    let name = whole.fields().get(position).map_or(position.to_string(), |it| it.name.clone());
    let owner = whole
        .variant()
        .map_or(whole.kind.path().rsplit("::").next().unwrap_or_default(), |it| &it.name);
    Segment { owner: owner.into(), name, position, siblings: whole.len() }
}

fn add_leaves(value: Value<'_>, way: &mut Vec<Segment>, leaves: &mut Vec<Leaf>) -> Option<()> {
    let value = value.content();
    let literal = match (value.text(), value.variant()) {
        (Some(text), _) => Some(Literal::Text(text.into())),
        (_, Some(variant)) if variant.fields.is_empty() => {
            Some(Literal::Variant(variant.name.clone()))
        }
        _ => value.literal(&|_| None).map(Literal::Scalar),
    };
    if let Some(literal) = literal {
        leaves.push(Leaf { way: way.clone(), literal });
        return (leaves.len() <= MOST_LEAVES).then_some(());
    }
    (value.len() > 0 && !value.is_map() && way.len() < MOST_LEAVES).then_some(())?;
    value.parts(0).enumerate().try_for_each(|(at, (_, part))| {
        way.push(segment(value, at));
        add_leaves(part, way, leaves)?;
        way.pop().map(drop)
    })
}
