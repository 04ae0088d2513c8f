//! Reads the variants of an enum that has fields. rustc describes them in one way for Microsoft's
//! debuggers, and in another for all others.

use super::metadata::Node;

pub struct Variants<'a> {
    /// The offset and the size of the number that tells them apart.
    pub tag: (usize, usize),
    /// The struct with each variant's name and fields, and its number if it has one.
    pub each: Vec<(Node<'a>, Option<u128>)>,
}

impl<'a> Variants<'a> {
    /// Returns `None` for any other type, and for an enum that cannot be read.
    pub fn of(node: Node<'a>) -> Option<Self> {
        if node.is_microsoft_enum() {
            return Self::of_union(node);
        }
        let part = node.list("elements").find(|it| it.tag() == "variant_part")?;
        let tag =
            part.link("discriminator").map_or((0, 0), |it| (it.bytes("offset"), it.bytes("size")));
        let each = part.list("elements").map(|member| {
            let number = member
                .get("extraData")
                .map_or(Some(None), |_| constant(member, tag.1).map(Some))?;
            Some((member.link("baseType")?, number))
        });
        Some(Self { tag, each: each.collect::<Option<_>>()? })
    }

    /// Each variant is a member that wraps its struct and its number. A number of 128 bits is in halves.
    fn of_union(union: Node<'a>) -> Option<Self> {
        let member =
            |owner: Node<'a>, name: &str| owner.list("elements").find(|it| it.name() == name);
        let tag = match member(union, "tag128_lo") {
            Some(low) => (low.bytes("offset"), 16),
            // The tag of a single variant is a constant, and has no size.
            None => {
                member(union, "tag").map_or((0, 0), |it| (it.bytes("offset"), it.bytes("size")))
            }
        };
        let wrappers = union.list("elements").filter(|it| it.name().starts_with("variant"));
        let each = wrappers.map(|wrapper| {
            let wrapper = wrapper.link("baseType")?;
            let part = |name, size| constant(member(wrapper, name)?, size);
            let number = match tag.1 {
                0 => None,
                16 => part("DISCR128_EXACT_LO", 8)
                    .zip(part("DISCR128_EXACT_HI", 8))
                    .map(|(low, high)| high << 64 | low),
                size => part("DISCR_EXACT", size),
            };
            Some((member(wrapper, "value")?.link("baseType")?, number))
        });
        Some(Self { tag, each: each.collect::<Option<_>>()? })
    }
}

fn constant(member: Node<'_>, size: usize) -> Option<u128> {
    tag_of(member.get("extraData")?.split_once(' ')?.1, size)
}

pub fn tag_of(number: &str, size: usize) -> Option<u128> {
    let bits = number.parse().ok().or(number.parse::<i128>().ok().map(i128::cast_unsigned))?;
    Some(bits & u128::MAX.unbounded_shr(128 - 8 * size as u32))
}
