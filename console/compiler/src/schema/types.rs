//! Makes a schema of the types that some places reach.

use std::collections::{HashMap, HashSet};

use sideline_common::messages::schema::{
    Field, Guard, Kind, Owner, Scalar, Schema, Type, TypeIndex, Variant,
};

use super::containers::{self, Index};
use super::metadata::{Module, Node, unescaped};
use super::variants::{Variants, tag_of};

/// The types that have been met, in the order of the schema.
#[derive(Default)]
struct Found<'a> {
    nodes: Vec<Node<'a>>,
    positions: HashMap<&'a str, TypeIndex>,
}

impl<'a> Found<'a> {
    fn add(&mut self, node: Node<'a>) -> TypeIndex {
        *self.positions.entry(node.id).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}

/// Returns `None` if the IR has no debug information.
pub fn read(ir: &str) -> Option<Schema> {
    let module = Module::new(ir);
    let (tuple, _) = module.instances("__sideline_described").next()?;
    let mut found = Found::default();
    let places = tuple.list("elements").filter_map(|it| it.link("baseType"));
    let places = Vec::from_iter(places.map(|node| found.add(node)));
    let (mut types, with_drop) = (Vec::new(), module.types_with_drop());
    while let Some(&node) = found.nodes.get(types.len()) {
        let name = name_of(node);
        let kind = kind_of(node, &name, &mut |part| found.add(part));
        let has_drop = with_drop.contains(node.id);
        types.push(Type {
            name,
            size: node.bytes("size"),
            align: align_of(node),
            kind,
            has_drop,
            ..Type::default()
        });
    }
    let mut schema = Schema { types, places, is_assignable: false };
    settle_drops(&mut schema);
    let mut is_settled = vec![false; schema.types.len()];
    (0..is_settled.len()).for_each(|at| settle_flags(&mut schema.types, at, &mut is_settled));
    Some(schema)
}

fn name_of(node: Node<'_>) -> String {
    match node.link("baseType").filter(|_| node.tag() == "array_type") {
        Some(item) => format!("[{}; {}]", name_of(item), length_of(node).unwrap_or(0)),
        None => node.full_name(),
    }
}

fn length_of(array: Node<'_>) -> Option<usize> {
    array.list("elements").next()?.get("count")?.parse().ok()
}

/// A scalar has none in the IR. It is its size, on all systems that lines run on.
fn align_of(node: Node<'_>) -> usize {
    Some(node.bytes("align")).filter(|&align| align > 0).unwrap_or(node.bytes("size").max(1))
}

fn kind_of<'a>(node: Node<'a>, name: &str, index: Index<'a, '_>) -> Kind {
    if let Some(known) = containers::kind_of(node, name, index) {
        return known;
    }
    let has_variants =
        node.is_microsoft_enum() || node.list("elements").any(|it| it.tag() == "variant_part");
    let kind = match (node.tag(), has_variants) {
        (_, true) => Variants::of(node).and_then(|it| with_variants(it, index)),
        ("structure_type", _) if !name.starts_with("dyn ") => {
            fields_of(node, index).map(Kind::Struct)
        }
        ("enumeration_type", _) => {
            let size = node.bytes("size");
            let variant = |it: Node<'_>| {
                let tag = Some(tag_of(it.get("value")?, size)?).filter(|_| size > 0);
                Some(Variant { name: unescaped(it.name()), tag, fields: Vec::new() })
            };
            let variants = node.list("elements").map(variant).collect::<Option<_>>();
            variants.map(|variants| Kind::Enum { tag: (0, size), variants })
        }
        ("array_type", _) => (node.link("baseType").zip(length_of(node)))
            .map(|(item, len)| Kind::Array { item: index(item), len }),
        _ => match (node.get("encoding").unwrap_or_default(), node.bytes("size")) {
            ("", _) => None,
            (_, 0) => Some(Kind::Struct(Vec::new())),
            ("DW_ATE_signed", _) => Some(Kind::Scalar(Scalar::Signed)),
            ("DW_ATE_unsigned", _) => Some(Kind::Scalar(Scalar::Unsigned)),
            ("DW_ATE_float", 4 | 8) => Some(Kind::Scalar(Scalar::Float)),
            ("DW_ATE_boolean", _) => Some(Kind::Scalar(Scalar::Bool)),
            ("DW_ATE_UTF", _) => Some(Kind::Scalar(Scalar::Char)),
            _ => None,
        },
    };
    kind.unwrap_or_default()
}

fn fields_of<'a>(node: Node<'a>, index: Index<'a, '_>) -> Option<Vec<Field>> {
    let field = |member: Node<'a>| {
        let number = member.name().strip_prefix("__").filter(|it| it.parse::<usize>().is_ok());
        let (offset, kind) = (member.bytes("offset"), member.link("baseType")?);
        // The fields of a packed struct cannot be borrowed.
        (offset.is_multiple_of(align_of(kind)) && align_of(kind) <= align_of(node)).then_some(())?;
        Some(Field {
            name: unescaped(number.unwrap_or(member.name())),
            offset,
            kind: index(kind),
            is_public: member.get("flags").is_none_or(|flags| flags.contains("DIFlagPublic")),
        })
    };
    node.list("elements").filter(|it| it.tag() == "member").map(field).collect()
}

fn with_variants<'a>(Variants { tag, each }: Variants<'a>, index: Index<'a, '_>) -> Option<Kind> {
    let variant = |(content, tag): (Node<'a>, _)| {
        let mut fields = fields_of(content, index)?;
        fields.iter_mut().for_each(|field| field.is_public = true);
        Some(Variant { name: unescaped(content.name()), tag, fields })
    };
    let variants: Vec<_> = each.into_iter().map(variant).collect::<Option<_>>()?;
    // Of several variants without a tag, only one can exist, and the IR does not say which.
    (variants.iter().filter(|it| it.tag.is_none()).count() <= 1)
        .then_some(Kind::Enum { tag, variants })
}

/// Returns the types that are stored inside a value of this kind.
fn inline_parts(kind: &Kind) -> Vec<TypeIndex> {
    match kind {
        Kind::Struct(fields) => fields.iter().map(|it| it.kind).collect(),
        Kind::Enum { variants, .. } => {
            variants.iter().flat_map(|it| &it.fields).map(|it| it.kind).collect()
        }
        Kind::Array { item: inner, .. } | Kind::Cell { inner, .. } => vec![*inner],
        _ => Vec::new(),
    }
}

/// Only what the places own has drop glue in the IR. Any other type may have a `Drop` that is not seen.
fn settle_drops(Schema { types, places, .. }: &mut Schema) {
    let targets = places.iter().filter_map(|&place| match types[place].kind {
        Kind::Pointer { target: inner, .. } | Kind::Slice { item: inner, .. } => Some(inner),
        _ => None,
    });
    let (mut open, mut owned) = (Vec::from_iter(targets), HashSet::new());
    while let Some(at) = open.pop() {
        match types[at].kind {
            _ if !owned.insert(at) => {}
            // rustc drops no element of an empty array.
            Kind::Array { len: 0, .. } => {}
            Kind::Vector(vector) => open.push(vector.item),
            Kind::HashTable(table) => open.push(table.entry),
            Kind::BTree(tree) => open.extend([tree.key, tree.value]),
            Kind::Pointer { target: inner, owner: Owner::Boxed, .. }
            | Kind::Slice { item: inner, owner: Owner::Boxed, .. } => open.push(inner),
            ref other => open.extend(inline_parts(other)),
        }
    }
    for (at, it) in types.iter_mut().enumerate() {
        let is_declared = matches!(it.kind, Kind::Struct(_) | Kind::Enum { .. })
            && !["(", "core::option::", "core::result::", "glam::"]
                .iter()
                .any(|start| it.name.starts_with(start));
        it.has_drop = is_declared && (it.has_drop || !owned.contains(&at));
    }
}

fn settle_flags(types: &mut [Type], at: TypeIndex, is_settled: &mut [bool]) {
    if std::mem::replace(&mut is_settled[at], true) {
        return;
    }
    let parts = inline_parts(&types[at].kind);
    parts.iter().for_each(|&part| settle_flags(types, part, is_settled));
    let (this, parts) = (&types[at], Vec::from_iter(parts.into_iter().map(|part| &types[part])));
    let are_plain = !this.has_drop && parts.iter().all(|it| it.is_plain);
    let are_dense = are_plain && parts.iter().all(|it| it.is_dense);
    let have_links = parts.iter().any(|it| it.has_links);
    let flags = match &this.kind {
        Kind::Scalar(_) => (true, true, false),
        Kind::Struct(_) => (
            are_plain,
            are_dense && parts.iter().map(|it| it.size).sum::<usize>() == this.size,
            have_links,
        ),
        Kind::Enum { tag, .. } => {
            (are_plain, are_plain && parts.is_empty() && tag.1 == this.size, have_links)
        }
        Kind::Array { .. } | Kind::Cell { guard: Guard::None, .. } => {
            (are_plain, are_dense, have_links)
        }
        Kind::Cell { .. } => (false, false, have_links),
        Kind::Address if this.name.starts_with("fn(") => (true, true, false),
        Kind::Atomic(_) | Kind::Address | Kind::Opaque => (false, false, false),
        _ => (false, false, true),
    };
    (types[at].is_plain, types[at].is_dense, types[at].has_links) = flags;
}
