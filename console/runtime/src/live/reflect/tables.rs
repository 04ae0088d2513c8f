//! Finds the entries of std's hash tables and B-trees in memory.

#![expect(unsafe_code, reason = "it follows the pointers of the game's maps")]

use std::alloc::Layout;

use sideline_common::messages::schema::{BTree, HashTable, Type};

/// How many control bytes hashbrown reads at once.
const GROUP: usize = if cfg!(target_feature = "sse2") { 16 } else { 8 };

/// Reads a part of a value.
///
/// # Safety
///
/// There must be a valid `T` at that offset.
pub unsafe fn read<T>(address: *mut u8, offset: usize) -> T {
    // SAFETY: the caller guarantees it.
    unsafe { address.add(offset).cast::<T>().read() }
}

/// Overwrites a part of a value.
///
/// # Safety
///
/// There must be room for a `T` at that offset, and nothing else may be using it.
pub unsafe fn write<T>(address: *mut u8, offset: usize, part: T) {
    // SAFETY: the caller guarantees it.
    unsafe { address.add(offset).cast::<T>().write(part) }
}

/// The block of a hash table: its entries in reverse order, and then a control byte for each.
#[derive(Clone, Copy)]
pub struct Buckets {
    pub control: *mut u8,
    /// It is 0 for a table that has no block.
    pub count: usize,
    entry: Layout,
}

impl Buckets {
    /// # Safety
    ///
    /// There must be such a table at the address, and it must stay as it is while the result is used.
    pub unsafe fn of(address: *mut u8, table: &HashTable, entry: &Type) -> Self {
        // SAFETY: the schema has given the offsets.
        let (control, mask) =
            unsafe { (read(address, table.control), read::<usize>(address, table.mask)) };
        Self { control, count: if mask == 0 { 0 } else { mask + 1 }, entry: layout_of(entry, 1) }
    }

    /// Returns the layout of the block, and the offset of the control bytes in it.
    pub fn block(self) -> (Layout, usize) {
        let align = self.entry.align().max(GROUP);
        let offset = (self.entry.size() * self.count).next_multiple_of(align);
        (
            Layout::from_size_align(offset + self.count + GROUP, align)
                .expect("the game has such a block"),
            offset,
        )
    }

    /// Returns the addresses of the entries, without the first `skipped`.
    pub fn entries(self, mut skipped: usize) -> impl Iterator<Item = *mut u8> {
        // The top bit of a control byte is clear if its bucket is full.
        const TOP_BITS: u64 = u64::from_ne_bytes([0x80; 8]);
        let mut first = 0;
        while first + 8 <= self.count {
            // SAFETY: each bucket has a control byte, and they are aligned for a group.
            let full =
                (!unsafe { read::<u64>(self.control, first) } & TOP_BITS).count_ones() as usize;
            if full > skipped {
                break;
            }
            (first, skipped) = (first + 8, skipped - full);
        }
        // SAFETY: as above.
        let full =
            (first..self.count).filter(move |&at| unsafe { read::<i8>(self.control, at) } >= 0);
        full.skip(skipped).map(move |at| self.control.wrapping_sub((at + 1) * self.entry.size()))
    }
}

/// A node of a B-tree. One that is not a leaf has its children after the fields of a leaf.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a BTree,
    pub address: *mut u8,
    pub height: usize,
}

impl<'a> Node<'a> {
    /// # Safety
    ///
    /// There must be such a tree at the address, and it must stay as it is while the result is used.
    pub unsafe fn root(address: *mut u8, tree: &'a BTree) -> Option<Self> {
        // SAFETY: the schema has given the offsets, and a tree with a root has a height.
        unsafe {
            let root = Some(read::<*mut u8>(address, tree.root)).filter(|it| !it.is_null())?;
            Some(Self { tree, address: root, height: read(address, tree.height) })
        }
    }

    pub fn len(self) -> usize {
        // SAFETY: the node belongs to a valid tree.
        unsafe { read::<u16>(self.address, self.tree.count) }.into()
    }

    /// Returns the offset of the pointer to each child.
    pub fn edges(self) -> impl DoubleEndedIterator<Item = usize> {
        let (first, count) = (self.tree.leaf.0, if self.height == 0 { 0 } else { self.len() + 1 });
        (0..count).map(move |at| first + at * size_of::<usize>())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.edges().map(move |at| Self {
            // SAFETY: a node that is not a leaf has one more child than it has keys.
            address: unsafe { read(self.address, at) },
            height: self.height - 1,
            ..self
        })
    }

    pub fn layout(self) -> Layout {
        let (size, align) = self.tree.leaf;
        let edges =
            if self.height == 0 { 0 } else { (self.tree.capacity + 1) * size_of::<usize>() };
        Layout::from_size_align((size + edges).next_multiple_of(align), align)
            .expect("the game has such a node")
    }

    /// Returns each entry's node and its position there, in order and without the first `skipped`.
    pub fn entries(self, mut skipped: usize) -> impl Iterator<Item = (*mut u8, usize)> + use<'a> {
        // Each node on the way down, with how many of its children and keys have been passed.
        let mut path = vec![(self, 0)];
        std::iter::from_fn(move || {
            loop {
                let (node, passed) = path.last_mut()?;
                let (node, step) = (*node, std::mem::replace(passed, *passed + 1));
                if step > node.len() * 2 {
                    path.pop();
                } else if step % 2 == 1 {
                    let Some(fewer) = skipped.checked_sub(1) else {
                        return Some((node.address, step / 2));
                    };
                    skipped = fewer;
                } else if let Some(child) = node.children().nth(step / 2) {
                    match skipped.checked_sub(child.len()).filter(|_| child.height == 0) {
                        Some(fewer) => skipped = fewer,
                        None => path.push((child, 0)),
                    }
                }
            }
        })
    }
}

pub fn layout_of(kind: &Type, count: usize) -> Layout {
    Layout::from_size_align(kind.size * count, kind.align).expect("the game has that many")
}
