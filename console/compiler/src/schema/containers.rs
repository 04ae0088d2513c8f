//! Recognises the pointers, cells and collections of std, and the vectors of glam.

use sideline_common::messages::schema::{
    BTree, Field, Guard, HashTable, Kind, Owner, Scalar, TypeIndex, Vector,
};

use super::metadata::Node;
use super::variants::Variants;

/// Gives a type its place in the schema.
pub type Index<'a, 'b> = &'b mut dyn FnMut(Node<'a>) -> TypeIndex;

/// The types whose fields need not be valid values, or must not be moved or read without a lock.
const SEALED: [&str; 6] =
    ["ManuallyDrop", "MaybeDangling", "MaybeUninit", "PhantomPinned", "UnsafeCell", "UnsafePinned"];

/// Returns `None` if the type is to be read as the struct or the enum that it is.
pub fn kind_of<'a>(node: Node<'a>, name: &str, index: Index<'a, '_>) -> Option<Kind> {
    let path = name.split('<').next().unwrap_or_default();
    let (home, last) = (path.split("::").next()?, path.rsplit("::").next()?);
    let known = match (home, last) {
        // A closure or a future may have moved out of some of its fields.
        _ if last.starts_with('{') => None,
        _ if name.starts_with(['&', '*']) || path == "alloc::boxed::Box" => {
            pointer(node, name, index).or(Some(Kind::Address))
        }
        _ if node.tag() == "pointer_type" => Some(Kind::Address),
        ("core", _) if SEALED.contains(&last) => None,
        ("alloc", "Vec" | "String" | "VecDeque") => vector(node, last, index),
        ("alloc", "Rc" | "Arc") => counted(node, index).or(Some(Kind::Address)),
        ("alloc", "BTreeMap" | "BTreeSet") => tree(node, index),
        ("std" | "hashbrown", "HashMap" | "HashSet") => table(node, index),
        ("core", "Cell") => cell(node, "value", Guard::None, index),
        ("core", "RefCell") => {
            node.word("borrow").and_then(|at| cell(node, "value", Guard::Borrows(at), index))
        }
        ("std", "Mutex") if path.contains("::poison::") => cell(node, "data", Guard::Mutex, index),
        ("std", "RwLock") if path.contains("::poison::") => {
            cell(node, "data", Guard::RwLock, index)
        }
        ("core", _) if path.starts_with("core::sync::atomic::Atomic") => atomic(node),
        ("glam", "Vec3A" | "Vec4" | "Quat") => return lanes(node, last, index),
        _ => return None,
    };
    Some(known.unwrap_or_default())
}

fn pointer<'a>(node: Node<'a>, name: &str, index: Index<'a, '_>) -> Option<Kind> {
    let owners =
        [("&mut ", Owner::Exclusive), ("&", Owner::Shared), ("alloc::boxed::Box<", Owner::Boxed)];
    let (owner, target) =
        owners.into_iter().find_map(|(start, owner)| Some((owner, name.strip_prefix(start)?)))?;
    (owner != Owner::Boxed || name.ends_with("alloc::alloc::Global>")).then_some(())?;
    if node.tag() == "pointer_type" {
        return Some(Kind::Pointer { target: index(node.link("baseType")?), offset: 0, owner });
    }
    let is_text = target == "str" || target.starts_with("str,");
    let (pointer, data) = node.field("data_ptr").filter(|_| is_text || target.starts_with('['))?;
    let item = data.link("baseType").filter(|item| item.bytes("size") > 0)?;
    Some(Kind::Slice { item: index(item), pointer, len: node.word("length")?, owner, is_text })
}

fn has_global_allocator(node: Node<'_>) -> Option<()> {
    let allocator = node.field("alloc")?.1;
    allocator.name().trim_end_matches(['>', ' ']).ends_with("Global").then_some(())
}

fn vector<'a>(node: Node<'a>, name: &str, index: Index<'a, '_>) -> Option<Kind> {
    has_global_allocator(node)?;
    let item = node.field("buf")?.1.argument(0).filter(|item| item.bytes("size") > 0)?;
    Some(Kind::Vector(Vector {
        pointer: node.word("ptr")?,
        len: node.word("len")?,
        capacity: node.word("cap")?,
        head: if name == "VecDeque" { Some(node.word("head")?) } else { None },
        is_text: name == "String",
        item: index(item),
    }))
}

fn counted<'a>(node: Node<'a>, index: Index<'a, '_>) -> Option<Kind> {
    (node.bytes("size") == size_of::<usize>()).then_some(())?;
    let block = node.field("pointer")?.1.link("baseType")?;
    let value = block.list("elements").find(|it| matches!(it.name(), "value" | "data"))?;
    let (target, offset) = (index(value.link("baseType")?), value.bytes("offset"));
    Some(Kind::Pointer { target, offset, owner: Owner::Counted })
}

fn cell<'a>(node: Node<'a>, field: &str, guard: Guard, index: Index<'a, '_>) -> Option<Kind> {
    Some(Kind::Cell { offset: node.field(field)?.0, inner: index(node.argument(0)?), guard })
}

fn atomic(node: Node<'_>) -> Option<Kind> {
    let inner = node.name().trim_start_matches("Atomic").trim_start_matches('<');
    let scalar = match inner.chars().next()?.to_ascii_lowercase() {
        'b' => Scalar::Bool,
        'i' => Scalar::Signed,
        'u' => Scalar::Unsigned,
        _ => return None,
    };
    (node.bytes("size") <= 8).then_some(Kind::Atomic(scalar))
}

fn table<'a>(node: Node<'a>, index: Index<'a, '_>) -> Option<Kind> {
    // The width of a group of control bytes is known only for these.
    cfg!(any(target_arch = "x86_64", target_arch = "aarch64")).then_some(())?;
    has_global_allocator(node)?;
    let entry = node.field("table")?.1.argument(0).filter(|entry| entry.bytes("size") > 0)?;
    // A copy of the table gets the bytes of its hasher.
    is_numbers(node.field("hash_builder")?.1).then_some(())?;
    let (control, mask, len) = (node.word("ctrl")?, node.word("bucket_mask")?, node.word("items")?);
    Some(Kind::HashTable(HashTable { entry: index(entry), control, mask, len }))
}

/// Returns whether a type has nothing but numbers and shared references in it.
fn is_numbers(node: Node<'_>) -> bool {
    match node.tag() {
        "structure_type" => {
            node.list("elements").all(|it| it.link("baseType").is_some_and(is_numbers))
        }
        "array_type" => node.link("baseType").is_some_and(is_numbers),
        "pointer_type" => {
            node.full_name().strip_prefix('&').is_some_and(|it| !it.starts_with("mut "))
        }
        _ => node.get("encoding").is_some(),
    }
}

fn tree<'a>(node: Node<'a>, index: Index<'a, '_>) -> Option<Kind> {
    has_global_allocator(node)?;
    let (start, option) = node.field("root")?;
    let variants = Variants::of(option)?;
    let (some, _) = variants.each.iter().find(|(content, _)| content.name() == "Some")?;
    let (root, pointer) = some.field("pointer")?;
    // An empty tree must be one whose root is null.
    (variants.tag == (root, size_of::<usize>())).then_some(())?;
    let leaf = pointer.link("baseType")?;
    let ((keys, slots), (count, short)) = (leaf.field("keys")?, leaf.field("len")?);
    (short.bytes("size") == size_of::<u16>()).then_some(())?;
    Some(Kind::BTree(BTree {
        root: start + root,
        height: start + some.word("height")?,
        len: node.word("length")?,
        parent: leaf.word("parent")?,
        count,
        keys,
        values: leaf.field("vals")?.0,
        capacity: slots.list("elements").next()?.get("count")?.parse().ok()?,
        leaf: (leaf.bytes("size"), leaf.bytes("align")),
        key: index(leaf.argument(0)?),
        value: index(leaf.argument(1)?),
    }))
}

/// These keep their numbers in a private register, and show them as fields through `Deref`.
fn lanes<'a>(node: Node<'a>, name: &str, index: Index<'a, '_>) -> Option<Kind> {
    let register = node.field("__0")?.1.field("__0")?.1;
    let kind = index(register.link("baseType").filter(|lane| lane.name() == "f32")?);
    let names = ["x", "y", "z", "w"].into_iter().take(if name == "Vec3A" { 3 } else { 4 });
    let field = |(at, name): (usize, &str)| Field {
        name: name.into(),
        offset: at * 4,
        kind,
        is_public: true,
    };
    Some(Kind::Struct(names.enumerate().map(field).collect()))
}
