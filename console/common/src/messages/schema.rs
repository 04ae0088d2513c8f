//! How rustc has laid out the game's types. With this, the runtime can walk any value of them.

use serde::{Deserialize, Serialize};

/// A position in [`Schema::types`].
pub type TypeIndex = usize;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub types: Vec<Type>,
    /// The type of a reference to each place that was asked for.
    pub places: Vec<TypeIndex>,
    /// Whether a line can assign to those places.
    pub is_assignable: bool,
}

/// All sizes and offsets are in bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Type {
    /// Its full path, with its arguments.
    pub name: String,
    pub size: usize,
    pub align: usize,
    pub kind: Kind,
    /// Whether it may implement `Drop` in a way that its kind does not describe.
    pub has_drop: bool,
    /// Whether each value is nothing but its bytes, so that a copy of those is a second value.
    pub is_plain: bool,
    /// Whether it is plain and has no padding, so that equal values have equal bytes.
    pub is_dense: bool,
    /// Whether a value may lead to memory outside itself that can be walked.
    pub has_links: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Scalar(Scalar),
    Atomic(Scalar),
    Struct(Vec<Field>),
    /// The tag has an offset and a size, which is 0 if there is only one variant.
    Enum {
        tag: (usize, usize),
        variants: Vec<Variant>,
    },
    Array {
        item: TypeIndex,
        len: usize,
    },
    Vector(Vector),
    /// A reference to a slice or a `str`, or a box of one. The numbers are offsets.
    Slice {
        item: TypeIndex,
        pointer: usize,
        len: usize,
        owner: Owner,
        is_text: bool,
    },
    /// The target is `offset` bytes behind the address.
    Pointer {
        target: TypeIndex,
        offset: usize,
        owner: Owner,
    },
    Cell {
        inner: TypeIndex,
        offset: usize,
        guard: Guard,
    },
    HashTable(HashTable),
    BTree(BTree),
    /// A pointer that cannot be followed, and can be compared.
    Address,
    /// Its bytes must not be read.
    #[default]
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scalar {
    Signed,
    Unsigned,
    Float,
    Bool,
    Char,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub kind: TypeIndex,
    pub is_public: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    /// `None` for the variant that has every other value of the tag.
    pub tag: Option<u128>,
    pub fields: Vec<Field>,
}

/// A `Vec`, a `String` or a `VecDeque`, with the offsets of its parts. Only the last has a head.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    pub item: TypeIndex,
    pub pointer: usize,
    pub len: usize,
    pub capacity: usize,
    pub head: Option<usize>,
    pub is_text: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Owner {
    Boxed,
    /// A `&`.
    Shared,
    /// A `&mut`.
    Exclusive,
    /// An `Rc` or an `Arc`.
    Counted,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Guard {
    /// A `Cell`.
    None,
    /// A `RefCell`, with the offset of its count of borrows.
    Borrows(usize),
    Mutex,
    RwLock,
}

/// A `HashMap` or a `HashSet`, with the offsets of its parts. An entry is a key and a value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HashTable {
    pub entry: TypeIndex,
    pub control: usize,
    pub mask: usize,
    pub len: usize,
}

/// A `BTreeMap` or a `BTreeSet`. `root`, `height` and `len` are offsets in it, and the others in a node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BTree {
    pub key: TypeIndex,
    pub value: TypeIndex,
    pub root: usize,
    pub height: usize,
    pub len: usize,
    pub parent: usize,
    pub count: usize,
    pub keys: usize,
    pub values: usize,
    /// How many keys fit in a node, and the size and the alignment of a leaf.
    pub capacity: usize,
    pub leaf: (usize, usize),
}

impl Type {
    /// Returns its path without the arguments.
    pub fn path(&self) -> &str {
        self.name.split('<').next().unwrap_or_default()
    }
}
