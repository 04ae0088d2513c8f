//! What the inspector's widget asks the console, and what it gets. These can change in any release.

#![expect(missing_docs, reason = "only Sideline's own widget uses them")]

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The way to a node: the number of its root, and then the position of each part.
pub type NodeId = Vec<u64>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    /// The text of a `:tweak`, which is then the only root.
    pub tweak: Option<String>,
    pub search: String,
    pub open: BTreeSet<NodeId>,
    /// The rows that are wanted.
    pub first: usize,
    pub count: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    pub nodes: Vec<Node>,
    /// The row of the first node, and how many rows there are in all.
    pub first: usize,
    pub total: usize,
    /// Whether something is still being compiled for it.
    pub is_partial: bool,
    /// Whether the root is a constant, whose assignments must follow a `:const`.
    pub is_constant: bool,
    /// The ends of a `:tweak`'s range, as they were typed.
    pub range: Option<[String; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    pub id: NodeId,
    pub depth: usize,
    pub label: String,
    pub type_name: String,
    pub summary: String,
    pub has_parts: bool,
    /// The expression that reads it, if a line can.
    pub place: Option<String>,
    /// The one that can be assigned to.
    pub target: Option<String>,
    pub control: Option<Control>,
    /// Whether it has been tuned in this run.
    pub is_tuned: bool,
}

/// Numbers are text, so that none is rounded on its way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Control {
    Number(Number),
    Bool(bool),
    Text {
        text: String,
        is_owned: bool,
    },
    /// Each variant without fields, with its expression.
    Variants(Vec<(String, String)>),
    /// These have the name and the value of each field.
    Vector(Vec<(String, Number)>),
    Color(Vec<(String, Number)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Number {
    pub text: String,
    /// Such as `u8` or `f32`.
    pub type_name: String,
    pub bits: u32,
}
