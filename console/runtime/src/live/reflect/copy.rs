//! Copies values together with all that they own, and puts such copies in the place of other values.
//!
//! A snapshot may have the bytes of something that cannot be copied, such as a file. Those are only
//! compared. No `Drop` is ever called, so only values that have none are put back or freed.

#![expect(unsafe_code, reason = "it allocates and frees the blocks of the game's collections")]

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use sideline_common::messages::schema::{Guard, Kind, Owner, Schema, TypeIndex, Vector};

use super::tables::{Buckets, Node, layout_of, write};
use super::value::{CUT, Items, Label, Reader, Value};

/// How deeply values may be nested, so that a long chain of boxes cannot overflow the stack.
const DEEPEST: usize = 256;

/// A row of copies of one type.
pub struct Snapshot {
    schema: Arc<Schema>,
    items: Items,
    left_out: Vec<(*mut u8, usize)>,
    /// How much memory it has.
    pub bytes: usize,
    /// Whether a part was nested too deeply, which makes all of it useless.
    pub is_cut: bool,
}

/// Turns a copy of a value's bytes into a copy of the value.
struct Copier {
    /// How many more bytes may be allocated for collections.
    room: usize,
    left_out: Vec<(*mut u8, usize)>,
    bytes: usize,
    is_cut: bool,
}

impl Snapshot {
    /// Collections that do not fit in `room` bytes are left out.
    pub fn of(schema: &Arc<Schema>, value: Value<'_>, room: usize) -> Self {
        let items = Items { item: value.index, start: value.address, len: 1, head: 0, capacity: 1 };
        Self::of_items(schema, value, items, 0..1, room)
    }

    /// Copies some elements of a sequence. Panics if it has no such elements.
    pub fn of_elements(
        schema: &Arc<Schema>,
        sequence: Value<'_>,
        range: Range<usize>,
        room: usize,
    ) -> Self {
        Self::of_items(schema, sequence, sequence.items().expect("it is a sequence"), range, room)
    }

    fn of_items(
        schema: &Arc<Schema>,
        owner: Value<'_>,
        items: Items,
        range: Range<usize>,
        room: usize,
    ) -> Self {
        assert!(ptr::eq(&**schema, owner.reader.schema) && range.end <= items.len);
        let mut copier = Copier { room, left_out: Vec::new(), bytes: 0, is_cut: false };
        let reader = Reader::new(schema, false);
        let items =
            copier.items(Value { reader: &reader, left_out: Some(&[]), ..owner }, items, range, 0);
        let Copier { left_out, bytes, is_cut, .. } = copier;
        Self { schema: schema.clone(), items, left_out, bytes, is_cut }
    }

    pub fn duplicate(&self) -> Self {
        let reader = Reader::new(&self.schema, false);
        let Items { item: index, start: address, len, .. } = self.items;
        let any = Value {
            reader: &reader,
            kind: &self.schema.types[index],
            index,
            address,
            left_out: None,
        };
        Self::of_items(&self.schema, any, self.items, 0..len, usize::MAX)
    }

    pub fn is_whole(&self) -> bool {
        !self.is_cut && self.left_out.is_empty()
    }

    pub fn len(&self) -> usize {
        self.items.len
    }

    /// Panics unless the reader has the snapshot's schema, and the position is in it.
    pub fn get<'a>(&'a self, reader: &'a Reader<'a>, at: usize) -> Value<'a> {
        assert!(ptr::eq(&*self.schema, reader.schema) && at < self.items.len);
        let (index, left_out) = (self.items.item, Some(&*self.left_out));
        let kind = &self.schema.types[index];
        Value { reader, kind, index, address: self.items.address(at, kind.size), left_out }
    }

    pub fn values<'a>(&'a self, reader: &'a Reader<'a>) -> impl Iterator<Item = Value<'a>> {
        (0..self.items.len).map(move |at| self.get(reader, at))
    }

    /// Gives the copies to the caller, and frees only the row that they were in.
    fn move_to(mut self, address: *mut u8) {
        let layout = layout_of(&self.schema.types[self.items.item], self.items.len);
        // SAFETY: the callers have made room for that many, and the row is not used again.
        unsafe {
            ptr::copy_nonoverlapping(self.items.start, address, layout.size());
            release(self.items.start, layout);
        }
        self.items.len = 0;
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        let (reader, Items { item, start, len, .. }) =
            (Reader::new(&self.schema, false), self.items);
        let kind = &self.schema.types[item];
        // SAFETY: the snapshot owns the row, and all that `free` follows.
        unsafe {
            self.values(&reader).take_while(|_| kind.has_links).for_each(|it| free(it));
            release(start, layout_of(kind, len));
        }
    }
}

impl Copier {
    fn allocate(&mut self, layout: Layout) -> *mut u8 {
        (self.room, self.bytes) =
            (self.room.saturating_sub(layout.size()), self.bytes + layout.size());
        allocate(layout)
    }

    /// Returns a new block with the same bytes.
    fn block(&mut self, source: *mut u8, layout: Layout) -> *mut u8 {
        let block = self.allocate(layout);
        // SAFETY: the callers give the layout of the source.
        unsafe { ptr::copy_nonoverlapping(source, block, layout.size()) };
        block
    }

    fn items(
        &mut self,
        owner: Value<'_>,
        source: Items,
        range: Range<usize>,
        depth: usize,
    ) -> Items {
        let (kind, len) = (owner.type_at(source.item), range.len());
        let copies = Items {
            start: self.allocate(layout_of(kind, len)),
            len,
            head: 0,
            capacity: len,
            ..source
        };
        // SAFETY: the range is within the source, and the block has room for it.
        unsafe { gather(source, range, kind.size, copies.start) };
        (0..if kind.has_links { len } else { 0 })
            .for_each(|at| self.deepen(owner.element(copies, at), depth + 1));
        copies
    }

    /// Returns whether a collection of this size is copied. If not, it is made empty.
    fn admits(&mut self, collection: Value<'_>, size: usize, words: &[usize]) -> bool {
        let (fits, len) = (size <= self.room && !self.is_cut, collection.len());
        if !fits {
            self.left_out.push((collection.address, len));
            // SAFETY: the callers name words of the copy, which nothing else has.
            words.iter().for_each(|&offset| unsafe { write(collection.address, offset, 0_usize) });
        }
        fits
    }

    /// `copy` has the bytes of a valid value, and so still points to the blocks of that.
    fn deepen(&mut self, copy: Value<'_>, depth: usize) {
        let address = copy.address;
        self.is_cut |= depth > DEEPEST;
        // SAFETY: each offset is from the schema of the copy, which nothing else has.
        let set = |offset: usize, word: *mut u8| unsafe { write(address, offset, word) };
        let set_number = |offset, number| set(offset, ptr::without_provenance_mut(number));
        let size_of = |items: Items| items.len * copy.type_at(items.item).size;
        match copy.kind.kind {
            Kind::Cell { guard: Guard::Borrows(at), .. } if copy.word::<isize>(at) > 0 => {
                set_number(at, 0);
                self.deepen(copy, depth);
            }
            _ if !copy.kind.has_links => {}
            Kind::Vector(Vector { pointer, len, capacity, head, .. }) => {
                let source = copy.items().expect("it is a sequence");
                let count = if self.admits(copy, size_of(source), &[len]) { source.len } else { 0 };
                set(pointer, self.items(copy, source, 0..count, depth).start);
                set_number(capacity, count);
                head.inspect(|&head| set_number(head, 0));
            }
            Kind::Slice { pointer, len, owner: Owner::Boxed, .. } => {
                let source = copy.items().expect("it is a sequence");
                let count = if self.admits(copy, size_of(source), &[len]) { source.len } else { 0 };
                set(pointer, self.items(copy, source, 0..count, depth).start);
            }
            Kind::Pointer { target, owner: Owner::Boxed, .. } => {
                let layout = layout_of(copy.type_at(target), 1);
                self.is_cut |= layout.size() > self.room || copy.inner().is_none();
                set(0, if self.is_cut { CUT } else { self.block(copy.word(0), layout) });
                copy.inner().inspect(|&inner| self.deepen(inner, depth + 1));
            }
            Kind::HashTable(table) => {
                // SAFETY: the copy is such a table.
                let buckets = unsafe { Buckets::of(address, &table, copy.type_at(table.entry)) };
                let (layout, offset) = buckets.block();
                if buckets.count > 0 && self.admits(copy, layout.size(), &[table.mask, table.len]) {
                    set(
                        table.control,
                        self.block(buckets.control.wrapping_sub(offset), layout)
                            .wrapping_add(offset),
                    );
                    owned_parts(copy).for_each(|part| self.deepen(part, depth + 1));
                }
            }
            Kind::BTree(ref tree) => {
                // SAFETY: the copy is such a tree.
                let Some(root) = (unsafe { Node::root(address, tree) }) else { return };
                if self.admits(
                    copy,
                    copy.len() * tree.leaf.0 / (tree.capacity / 2),
                    &[tree.root, tree.len],
                ) {
                    set(tree.root, self.nodes(root, ptr::null_mut()));
                    owned_parts(copy).for_each(|part| self.deepen(part, depth + 1));
                }
            }
            _ => owned_parts(copy).for_each(|part| self.deepen(part, depth + 1)),
        }
    }

    fn nodes(&mut self, node: Node<'_>, parent: *mut u8) -> *mut u8 {
        let copy = self.block(node.address, node.layout());
        // SAFETY: the block is a node of the same height, which nothing else has.
        unsafe {
            write(copy, node.tree.parent, parent);
            node.edges()
                .zip(node.children())
                .for_each(|(at, child)| write(copy, at, self.nodes(child, copy)));
        }
        copy
    }
}

impl<'a> Value<'a> {
    /// Returns the type of a part that keeps it from being put back or freed, if it has any. A shared
    /// reference is such a part unless it `is_static`.
    pub fn obstacle(self, is_static: bool) -> Option<&'a str> {
        self.obstacle_below(is_static, 0)
    }

    fn obstacle_below(self, is_static: bool, depth: usize) -> Option<&'a str> {
        let is_free = match self.kind.kind {
            _ if self.kind.is_plain => return None,
            Kind::Pointer { owner: Owner::Shared, .. }
            | Kind::Slice { owner: Owner::Shared, .. } => {
                return (!is_static).then_some(&self.kind.name);
            }
            Kind::Pointer { owner, .. } | Kind::Slice { owner, .. } => owner == Owner::Boxed,
            Kind::Cell { guard: Guard::Borrows(at), .. } => self.word::<isize>(at) == 0,
            Kind::Cell { guard, .. } => guard == Guard::None,
            Kind::Atomic(_) | Kind::Address | Kind::Opaque => false,
            _ => !self.kind.has_drop,
        };
        if !is_free || depth > DEEPEST || self.left_out_len().is_some() {
            return Some(&self.kind.name);
        }
        let has_plain_items = self.item_type().is_some_and(|item| item.is_plain);
        let found = owned_parts(self)
            .take_while(|_| !has_plain_items)
            .find_map(|it| it.obstacle_below(is_static, depth + 1))?;
        // The user knows a `File`, and not the descriptor inside it.
        let is_private = matches!(&self.kind.kind, Kind::Struct(fields) if fields.iter().all(|it| !it.is_public));
        Some(if is_private { &self.kind.name } else { found })
    }

    /// Gives it the value of the snapshot, and returns its old one. In a map, the keys that stay keep
    /// their present values.
    ///
    /// # Safety
    ///
    /// No part that goes in or comes out may have an [`obstacle`](Self::obstacle), and the game's own
    /// code must be able to do the same without `unsafe`.
    pub unsafe fn replace(self, new: Snapshot, kept: &[(usize, usize)]) -> Snapshot {
        assert!(
            self.reader.is_writing && new.len() == 1 && new.get(self.reader, 0).index == self.index
        );
        let fresh = new.get(self.reader, 0);
        let [before, after] = [self, fresh].map(|map| {
            Vec::from_iter(
                map.parts(0)
                    .take_while(|_| !kept.is_empty())
                    .map(|(_, it)| (it.address, it.kind.size)),
            )
        });
        // SAFETY: each pair is two distinct values of one type, and the caller has allowed the change.
        unsafe {
            kept.iter().for_each(|&(old, new)| {
                ptr::swap_nonoverlapping(before[old].0, after[new].0, before[old].1)
            });
            ptr::swap_nonoverlapping(self.address, fresh.address, self.kind.size);
        }
        new
    }

    /// Puts the elements of the snapshot in the place of some of its own, and returns those.
    ///
    /// # Safety
    ///
    /// As for [`replace`](Self::replace).
    pub unsafe fn splice(self, range: Range<usize>, new: Snapshot) -> Snapshot {
        let old = self.items().expect("it is a sequence");
        assert!(self.reader.is_writing && range.end <= old.len && new.items.item == old.item);
        let (kind, len) = (self.type_at(old.item), old.len - range.len() + new.len());
        let start = allocate(layout_of(kind, range.len()));
        let items = Items { start, len: range.len(), head: 0, capacity: range.len(), ..old };
        let taken = Snapshot {
            schema: new.schema.clone(),
            items,
            left_out: Vec::new(),
            bytes: 0,
            is_cut: false,
        };
        let at = |block: *mut u8, position: usize| block.wrapping_add(position * kind.size);
        // SAFETY: every range is within its block, and each element ends up in exactly one place.
        unsafe {
            gather(old, range.clone(), kind.size, start);
            let mut block = old.start;
            if let Kind::Vector(vector) = self.kind.kind {
                if len > old.capacity || old.head != 0 {
                    let capacity = len.max(old.capacity);
                    block = allocate(layout_of(kind, capacity));
                    gather(old, 0..old.len, kind.size, block);
                    release(old.start, layout_of(kind, old.capacity));
                    write(self.address, vector.pointer, block);
                    write(self.address, vector.capacity, capacity);
                    vector.head.inspect(|&head| write(self.address, head, 0_usize));
                }
                let tail = (old.len - range.end) * kind.size;
                ptr::copy(at(block, range.end), at(block, range.start + new.len()), tail);
                write(self.address, vector.len, len);
            } else if len != old.len {
                std::mem::forget(taken);
                panic!("only a vector can change its length");
            }
            new.move_to(at(block, range.start));
        }
        taken
    }
}

/// Returns the parts that a copy of the value has copies of, with the keys of a map among them.
fn owned_parts(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let owned = Value { left_out: value.left_out.or(Some(&[])), ..value };
    owned.parts(0).flat_map(|(label, part)| {
        let key = if let Label::Key(key) = label { Some(key) } else { None };
        key.into_iter().chain([part])
    })
}

/// # Safety
///
/// The value must own its blocks, and must not be used again.
unsafe fn free(value: Value<'_>) {
    unsafe fn free_nodes(node: Node<'_>) {
        // SAFETY: each node has one parent.
        unsafe {
            node.children().for_each(|child| free_nodes(child));
            release(node.address, node.layout());
        }
    }
    if !value.kind.has_links {
        return;
    }
    let has_parts = value.item_type().is_none_or(|item| item.has_links);
    let block_of = |item: TypeIndex, count| layout_of(value.type_at(item), count);
    // SAFETY: the caller guarantees it, and each layout is the one that std uses.
    unsafe {
        owned_parts(value).take_while(|_| has_parts).for_each(|part| free(part));
        match (&value.kind.kind, value.items()) {
            (Kind::Vector(_) | Kind::Slice { .. }, Some(it)) => {
                release(it.start, block_of(it.item, it.capacity))
            }
            (&Kind::Pointer { target, owner: Owner::Boxed, .. }, _) if value.inner().is_some() => {
                release(value.word(0), block_of(target, 1));
            }
            (Kind::HashTable(table), _) => {
                let buckets = Buckets::of(value.address, table, value.type_at(table.entry));
                let (layout, offset) = buckets.block();
                (buckets.count > 0).then(|| release(buckets.control.wrapping_sub(offset), layout));
            }
            (Kind::BTree(tree), _) => {
                _ = Node::root(value.address, tree).map(|root| free_nodes(root))
            }
            _ => {}
        }
    }
}

/// Copies the bytes of some elements, side by side.
///
/// # Safety
///
/// The range must be within the source, and the target must have room for it.
unsafe fn gather(source: Items, range: Range<usize>, size: usize, target: *mut u8) {
    let mut at = range.start;
    while at < range.end {
        let count = source.run_from(at).min(range.end - at);
        // SAFETY: the caller guarantees it.
        unsafe {
            ptr::copy_nonoverlapping(
                source.address(at, size),
                target.add((at - range.start) * size),
                count * size,
            )
        };
        at += count;
    }
}

fn allocate(layout: Layout) -> *mut u8 {
    let block = if layout.size() == 0 {
        ptr::without_provenance_mut(layout.align())
    } else {
        // SAFETY: the size is not zero.
        unsafe { alloc::alloc(layout) }
    };
    if block.is_null() { alloc::handle_alloc_error(layout) } else { block }
}

/// # Safety
///
/// The block must have been allocated with this layout.
unsafe fn release(block: *mut u8, layout: Layout) {
    if layout.size() > 0 {
        // SAFETY: the caller guarantees it.
        unsafe { alloc::dealloc(block, layout) }
    }
}
