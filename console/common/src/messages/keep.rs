//! What the compiler must know to write a value into the game's source.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Keeping {
    /// The place as it was typed.
    pub place: String,
    /// The variable, the constant or the static that it starts from, if it starts from one.
    pub root: Option<String>,
    pub leaves: Vec<Leaf>,
}

/// A part of the value that one literal gives, and the way to it from the root.
#[derive(Clone, Serialize, Deserialize)]
pub struct Leaf {
    pub way: Vec<Segment>,
    pub literal: Literal,
}

/// A field or an element.
#[derive(Clone, Serialize, Deserialize)]
pub struct Segment {
    /// The bare name of the struct or the variant that has it.
    pub owner: String,
    pub name: String,
    /// Its position, and how many parts its owner has.
    pub position: usize,
    pub siblings: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Literal {
    /// A number, a `bool` or a `char`, as it is written in Rust.
    Scalar(String),
    Text(String),
    Variant(String),
}
