//! The way from a root to a value, in a form that finds it again after the game has moved things.

use crate::live::reflect::{Label, Names, Place, Value};

/// A value, the position of one of its parts, and that part.
pub type Link<'a> = (Value<'a>, usize, (Label<'a>, Value<'a>));

#[derive(Clone, PartialEq)]
pub enum Step {
    /// A field, or what is behind a pointer. An enum must still be the variant with this tag.
    Part {
        at: usize,
        tag: Option<u128>,
    },
    Element {
        at: usize,
        len: usize,
        identity: Option<Vec<u8>>,
    },
    Key(Vec<u8>),
}

pub fn steps_of(links: &[Link<'_>]) -> Vec<Step> {
    let end = links.last().map_or(0..0, |(.., (_, last))| last.span());
    let step = |&(whole, at, (label, part)): &Link<'_>| match label {
        Label::Index => {
            // A name that is itself being changed cannot find its element.
            let identity = part
                .identity()
                .filter(|it| !it.span().contains(&end.start) && !end.contains(&it.span().start));
            Step::Element { at, len: whole.len(), identity: identity.map(Value::encoded) }
        }
        Label::Key(key) => Step::Key(key.encoded()),
        _ => Step::Part { at, tag: whole.variant().and_then(|it| it.tag) },
    };
    links.iter().map(step).collect()
}

pub fn place_of(root: &Place, links: &[Link<'_>], names: &dyn Names) -> Place {
    links.iter().fold(root.clone(), |place, &(whole, at, part)| place.part(whole, at, part, names))
}

/// Returns the links along these positions.
pub fn links_to<'a>(root: Value<'a>, positions: &[usize]) -> Option<Vec<Link<'a>>> {
    let mut value = root;
    let link = |&at: &usize| {
        let part = value.part(at)?;
        Some((std::mem::replace(&mut value, part.1), at, part))
    };
    positions.iter().map(link).collect()
}

/// Returns the part, and whether it is surely the one that was meant. It is not if the game has added
/// or removed elements that have no names.
pub fn follow<'a>((value, is_sure): (Value<'a>, bool), step: &Step) -> Option<(Value<'a>, bool)> {
    match step {
        Step::Part { at, tag } => {
            (value.variant().and_then(|it| it.tag) == *tag).then_some((value.part(*at)?.1, is_sure))
        }
        Step::Element { at, len, identity } => {
            let has_identity = |part: &Value<'_>| part.identity().map(Value::encoded) == *identity;
            let there = value.part(*at).map(|(_, part)| part);
            let mut all = there.into_iter().chain(value.parts(0).map(|(_, part)| part));
            match identity.as_ref().and_then(|_| all.find(has_identity)) {
                Some(named) => Some((named, is_sure)),
                None => Some((there?, is_sure && identity.is_none() && value.len() == *len)),
            }
        }
        Step::Key(wanted) => {
            let is_wanted = |label| matches!(label, Label::Key(key) if key.encoded() == *wanted);
            Some((value.parts(0).find(|(label, _)| is_wanted(*label))?.1, is_sure))
        }
    }
}
