//! Reads the numbered metadata and the function bodies of a module of LLVM IR.

use std::collections::{HashMap, HashSet};

use super::microsoft;

pub struct Module<'a> {
    /// The text of each node, by its number.
    nodes: HashMap<&'a str, &'a str>,
    /// Each function's node, and its body.
    functions: Vec<(&'a str, &'a str)>,
    is_for_microsoft: bool,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    module: &'a Module<'a>,
    pub id: &'a str,
    text: &'a str,
}

impl<'a> Module<'a> {
    pub fn new(text: &'a str) -> Self {
        let nodes = text.lines().filter_map(|row| row.strip_prefix('!')?.split_once(" = "));
        let functions = text.split("\ndefine ").skip(1).filter_map(|function| {
            let (header, rest) = function.split_once('\n')?;
            let id = header.rsplit_once("!dbg !")?.1.split(' ').next()?;
            Some((id, rest.split_once("\n}")?.0))
        });
        let is_for_microsoft = text.contains(r#", !"CodeView", i32 1}"#);
        Self { nodes: nodes.collect(), functions: functions.collect(), is_for_microsoft }
    }

    fn node(&'a self, id: &str) -> Option<Node<'a>> {
        let (id, text) = self.nodes.get_key_value(id)?;
        Some(Node { module: self, id, text })
    }

    /// Returns the type argument and the body of each instance of a generic function.
    pub fn instances(&'a self, name: &'a str) -> impl Iterator<Item = (Node<'a>, &'a str)> {
        self.functions.iter().filter_map(move |(id, body)| {
            let function = self.node(id)?;
            function.name().strip_prefix(name).filter(|rest| rest.starts_with('<'))?;
            Some((function.argument(0)?, *body))
        })
    }

    /// Returns the types whose drop glue calls anything but more drop glue.
    pub fn types_with_drop(&'a self) -> HashSet<&'a str> {
        let calls_drop = |row: &str| {
            let callee = row.split_once(" @").map_or("", |(_, rest)| rest);
            !row.starts_with(';')
                && (row.contains(" call ") || row.contains(" invoke "))
                && !["drop_in_place", "llvm.", "panic_in_cleanup", "panic_cannot_unwind"]
                    .iter()
                    .any(|harmless| callee.contains(harmless))
        };
        let glue = self.instances("drop_in_place");
        glue.filter(|(_, body)| body.lines().any(calls_drop)).map(|(kind, _)| kind.id).collect()
    }
}

impl<'a> Node<'a> {
    /// Returns the text of a property.
    pub fn get(self, key: &str) -> Option<&'a str> {
        // For Microsoft's debuggers, Rust's name for a number is an alias of the one in C++.
        match self.text.starts_with("!DIDerivedType(tag: DW_TAG_typedef,") && key != "name" {
            true => self.module.node(self.own("baseType")?.strip_prefix('!')?)?.get(key),
            false => self.own(key),
        }
    }

    fn own(self, key: &str) -> Option<&'a str> {
        let mut rest = self.text.split_once('(')?.1.strip_suffix(')')?;
        loop {
            let (name, value) = rest.split_once(": ")?;
            let (value, after) = match value.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"')?,
                None => value.split_at(value.find(',').unwrap_or(value.len())),
            };
            if name == key {
                return Some(value);
            }
            rest = after.strip_prefix(", ")?;
        }
    }

    pub fn link(self, key: &str) -> Option<Self> {
        self.module.node(self.get(key)?.strip_prefix('!')?)
    }

    pub fn list(self, key: &str) -> impl Iterator<Item = Self> {
        let ids = self.link(key).into_iter().flat_map(|it| it.text.split([' ', ',', '{', '}']));
        ids.filter_map(move |id| self.module.node(id.strip_prefix('!')?))
    }

    /// Returns a size or an offset, which LLVM gives in bits and leaves out if it is zero.
    pub fn bytes(self, key: &str) -> usize {
        self.get(key).and_then(|bits| bits.parse::<usize>().ok()).unwrap_or(0) / 8
    }

    pub fn tag(self) -> &'a str {
        self.get("tag").unwrap_or_default().trim_start_matches("DW_TAG_")
    }

    /// Returns its own name, in which bytes outside ASCII are escaped.
    pub fn name(self) -> &'a str {
        self.get("name").unwrap_or_default()
    }

    pub fn full_name(self) -> String {
        let scopes = std::iter::successors(Some(self), |node| node.link("scope"));
        let mut names = Vec::from_iter(scopes.map(Self::name));
        names.reverse();
        let name = unescaped(&names.join("::"));
        if self.module.is_for_microsoft { microsoft::in_rust(&name) } else { name }
    }

    pub fn is_microsoft_enum(self) -> bool {
        self.name().starts_with("enum2$")
    }

    pub fn argument(self, position: usize) -> Option<Self> {
        self.list("templateParams").nth(position)?.link("type")
    }

    /// Returns the offset and the type of the first field with this name, at any depth.
    pub fn field(self, name: &str) -> Option<(usize, Self)> {
        let members =
            self.list("elements").filter(|it| it.tag() == "member" && !self.is_microsoft_enum());
        let members = Vec::from_iter(members.filter_map(|it| Some((it, it.link("baseType")?))));
        let own = members.iter().find(|(member, _)| member.name() == name);
        own.map(|(member, kind)| (member.bytes("offset"), *kind)).or_else(|| {
            members.iter().find_map(|(member, kind)| {
                kind.field(name).map(|(offset, kind)| (member.bytes("offset") + offset, kind))
            })
        })
    }

    /// Returns the offset of a field that has the size of an address.
    pub fn word(self, name: &str) -> Option<usize> {
        self.field(name).filter(|(_, kind)| kind.bytes("size") == size_of::<usize>()).map(|it| it.0)
    }
}

pub fn unescaped(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(2)) {
        bytes.extend(u8::from_str_radix(digits, 16).into_iter().chain(rest.bytes()));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
