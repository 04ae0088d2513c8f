//! A value in memory, and the way to its parts.

#![expect(unsafe_code, reason = "it reads the game's memory by its schema")]

use std::any::Any;
use std::cell::RefCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Mutex, RwLock, TryLockError, TryLockResult};

use sideline_common::messages::schema::{
    Field, Guard, Kind, Owner, Schema, Type, TypeIndex, Variant,
};

use super::tables::{Buckets, Node, read};

/// Stands for a box that a snapshot has left out. Null would not do, as it may be the tag of an enum.
pub(super) const CUT: *mut u8 = std::ptr::without_provenance_mut(usize::MAX);

/// Holds the locks that have been taken on the way to values, for as long as those are in use.
pub struct Reader<'a> {
    pub(super) schema: &'a Schema,
    locks: RefCell<Vec<(*mut u8, Box<dyn Any>)>>,
    /// Whether the values may be changed, so that no `RefCell` on the way may be borrowed.
    pub(super) is_writing: bool,
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) reader: &'a Reader<'a>,
    pub kind: &'a Type,
    pub(super) index: TypeIndex,
    pub(super) address: *mut u8,
    /// If it is in a snapshot, the address and the length of each collection that has been left out.
    pub(super) left_out: Option<&'a [(*mut u8, usize)]>,
}

/// What a part is to the value that has it.
#[derive(Clone, Copy)]
pub enum Label<'a> {
    Field(&'a Field),
    Index,
    Key(Value<'a>),
    /// The target of a pointer, or the content of a cell.
    Inner,
}

/// The elements of a sequence. Those of a `VecDeque` wrap around at its capacity.
#[derive(Clone, Copy)]
pub(super) struct Items {
    pub item: TypeIndex,
    pub start: *mut u8,
    pub len: usize,
    pub head: usize,
    pub capacity: usize,
}

type Parts<'a> = Box<dyn Iterator<Item = (Label<'a>, Value<'a>)> + 'a>;

impl<'a> Reader<'a> {
    pub fn new(schema: &'a Schema, is_writing: bool) -> Self {
        Self { schema, locks: RefCell::default(), is_writing }
    }

    /// # Safety
    ///
    /// There must be a valid value of that type at the address, which nothing else changes while the
    /// reader lives. If the reader is writing, nothing else may read it either.
    pub unsafe fn value(&'a self, index: TypeIndex, address: *mut u8) -> Value<'a> {
        Value { reader: self, kind: &self.schema.types[index], index, address, left_out: None }
    }

    /// It never waits, because the game's own thread may be the one that has the lock.
    fn lock(&self, address: *mut u8, guard: Guard) -> Option<()> {
        fn held<T: Any>(tried: TryLockResult<T>) -> Option<Box<dyn Any>> {
            match tried {
                Ok(guard) => Some(Box::new(guard)),
                Err(TryLockError::Poisoned(poisoned)) => Some(Box::new(poisoned.into_inner())),
                Err(TryLockError::WouldBlock) => None,
            }
        }
        let mut locks = self.locks.borrow_mut();
        if locks.iter().all(|(known, _)| *known != address) {
            // SAFETY: these locks can be unsized, so what comes before their content does not depend
            // on its type. The guard is dropped with the reader, which the lock outlives.
            let taken = unsafe {
                match guard {
                    Guard::Mutex => held((*address.cast::<Mutex<()>>()).try_lock()),
                    _ if self.is_writing => held((*address.cast::<RwLock<()>>()).try_write()),
                    _ => held((*address.cast::<RwLock<()>>()).try_read()),
                }
            };
            locks.push((address, taken?));
        }
        Some(())
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        // An inner lock may be freed as soon as the one around it is released.
        while self.locks.get_mut().pop().is_some() {}
    }
}

impl Items {
    pub fn address(self, at: usize, size: usize) -> *mut u8 {
        let slot = self.head + at;
        self.start
            .wrapping_add(size * if slot < self.capacity { slot } else { slot - self.capacity })
    }

    /// Returns how many elements from this one on lie side by side.
    pub fn run_from(self, at: usize) -> usize {
        let before_end = self.capacity.saturating_sub(self.head + at);
        if before_end == 0 { self.len - at } else { before_end.min(self.len - at) }
    }
}

impl<'a> Value<'a> {
    pub fn type_at(self, index: TypeIndex) -> &'a Type {
        &self.reader.schema.types[index]
    }

    pub fn span(self) -> std::ops::Range<usize> {
        self.address.addr()..self.address.addr() + self.kind.size
    }

    pub(super) fn at(self, index: TypeIndex, address: *mut u8) -> Self {
        Self { kind: self.type_at(index), index, address, ..self }
    }

    /// Reads a pointer or a length at an offset that the schema has given for this value.
    pub(super) fn word<T>(self, offset: usize) -> T {
        const { assert!(size_of::<T>() == size_of::<usize>()) };
        // SAFETY: the value is valid, and the schema has checked the size of the field.
        unsafe { read(self.address, offset) }
    }

    fn number(self, offset: usize, size: usize) -> u128 {
        let address = self.address;
        // SAFETY: the callers name a scalar or a tag, which is initialised and aligned.
        unsafe {
            match size {
                0 => 0,
                1 => read::<u8>(address, offset).into(),
                2 => read::<u16>(address, offset).into(),
                4 => read::<u32>(address, offset).into(),
                8 => read::<u64>(address, offset).into(),
                _ => read(address, offset),
            }
        }
    }

    /// Returns the bits of a number, a `bool` or a `char`.
    pub fn bits(self) -> Option<u128> {
        let address = self.address;
        // SAFETY: the value is an atomic of that size.
        Some(unsafe {
            match (&self.kind.kind, self.kind.size) {
                (Kind::Scalar(_), size) => self.number(0, size),
                (Kind::Atomic(_), 1) => AtomicU8::from_ptr(address).load(Relaxed).into(),
                (Kind::Atomic(_), 2) => AtomicU16::from_ptr(address.cast()).load(Relaxed).into(),
                (Kind::Atomic(_), 4) => AtomicU32::from_ptr(address.cast()).load(Relaxed).into(),
                (Kind::Atomic(_), _) => AtomicU64::from_ptr(address.cast()).load(Relaxed).into(),
                _ => return None,
            }
        })
    }

    /// Returns its bytes, if they are all that it is or it is only an address.
    pub(super) fn bytes(self) -> Option<&'a [u8]> {
        let is_address = match self.kind.kind {
            Kind::Pointer { owner, .. } | Kind::Slice { owner, .. } => owner != Owner::Boxed,
            ref other => *other == Kind::Address,
        };
        // SAFETY: neither has any padding.
        (self.kind.is_dense || is_address)
            .then(|| unsafe { std::slice::from_raw_parts(self.address, self.kind.size) })
    }

    pub fn text(self) -> Option<&'a str> {
        let is_text = match self.kind.kind {
            Kind::Vector(vector) => vector.is_text,
            Kind::Slice { is_text, .. } => is_text,
            _ => false,
        };
        let items = self.items().filter(|_| is_text)?;
        // SAFETY: these are the bytes of a `str`.
        Some(unsafe {
            str::from_utf8_unchecked(std::slice::from_raw_parts(items.start, items.len))
        })
    }

    pub fn variant(self) -> Option<&'a Variant> {
        let Kind::Enum { tag: (offset, size), variants } = &self.kind.kind else { return None };
        let tag = Some(self.number(*offset, *size));
        variants
            .iter()
            .find(|it| it.tag == tag)
            .or_else(|| variants.iter().find(|it| it.tag.is_none()))
    }

    pub fn fields(self) -> &'a [Field] {
        match &self.kind.kind {
            Kind::Struct(fields) => fields,
            _ => self.variant().map_or(&[], |variant| &variant.fields),
        }
    }

    pub fn field(self, field: &Field) -> Self {
        self.at(field.kind, self.address.wrapping_add(field.offset))
    }

    pub(super) fn items(self) -> Option<Items> {
        let plain = |item, start, len| Items { item, start, len, head: 0, capacity: len };
        Some(match self.kind.kind {
            Kind::Array { item, len } => plain(item, self.address, len),
            Kind::Vector(it) => Items {
                head: it.head.map_or(0, |head| self.word(head)),
                capacity: self.word(it.capacity),
                ..plain(it.item, self.word(it.pointer), self.word(it.len))
            },
            // What a snapshot does not own may be gone.
            Kind::Slice { owner, .. } if owner != Owner::Boxed && self.left_out.is_some() => {
                return None;
            }
            Kind::Slice { item, pointer, len, .. } => {
                plain(item, self.word(pointer), self.word(len))
            }
            _ => return None,
        })
    }

    pub fn item_type(self) -> Option<&'a Type> {
        Some(self.type_at(self.items()?.item))
    }

    /// Returns the position of the element that has this address.
    pub fn position_of(self, address: usize) -> Option<usize> {
        let items = self.items()?;
        let slot =
            address.checked_sub(items.start.addr())?.checked_div(self.type_at(items.item).size)?;
        let at =
            if slot < items.head { slot + items.capacity - items.head } else { slot - items.head };
        (slot < items.capacity && at < items.len).then_some(at)
    }

    /// Returns the target of a pointer, or the content of a cell that is free.
    pub fn inner(self) -> Option<Self> {
        let is_live = self.left_out.is_none();
        match self.kind.kind {
            Kind::Pointer { target, offset, owner } if is_live || owner == Owner::Boxed => {
                let address =
                    Some(self.word::<*mut u8>(0)).filter(|it| !it.is_null() && *it != CUT)?;
                Some(self.at(target, address.wrapping_add(offset)))
            }
            Kind::Cell { inner, offset, guard } => {
                match guard {
                    Guard::None => {}
                    Guard::Borrows(at) => {
                        let borrows = self.word::<isize>(at);
                        (borrows == 0 || borrows > 0 && !self.reader.is_writing).then_some(())?;
                    }
                    _ => is_live.then(|| self.reader.lock(self.address, guard))??,
                }
                Some(self.at(inner, self.address.wrapping_add(offset)))
            }
            _ => None,
        }
    }

    /// Returns whether others may be reading its parts, given whether they may be reading the value itself.
    pub fn shares_parts(self, is_shared: bool) -> bool {
        match self.kind.kind {
            Kind::Cell { .. } => false,
            Kind::Pointer { owner: Owner::Counted, .. } if self.left_out.is_none() => {
                // SAFETY: the block of an `Rc` or an `Arc` starts with its two counts.
                let count =
                    |at| unsafe { AtomicUsize::from_ptr(self.word::<*mut usize>(0).add(at)) };
                is_shared || [1, 0].into_iter().any(|at| count(at).load(Acquire) != 1)
            }
            Kind::Pointer { owner, .. } | Kind::Slice { owner, .. } => {
                is_shared || matches!(owner, Owner::Shared | Owner::Counted)
            }
            _ => is_shared,
        }
    }

    pub fn is_map(self) -> bool {
        matches!(self.kind.kind, Kind::HashTable(_) | Kind::BTree(_))
    }

    /// Returns how many parts it has.
    pub fn len(self) -> usize {
        match self.kind.kind {
            Kind::HashTable(table) => self.word(table.len),
            Kind::BTree(tree) => self.word(tree.len),
            Kind::Pointer { .. } | Kind::Cell { .. } => self.inner().into_iter().count(),
            _ => self.items().map_or_else(|| self.fields().len(), |items| items.len),
        }
    }

    pub fn part(self, at: usize) -> Option<(Label<'a>, Self)> {
        self.parts(at).next()
    }

    /// Returns its parts, from the one at `first` on.
    pub fn parts(self, first: usize) -> Parts<'a> {
        match &self.kind.kind {
            Kind::HashTable(table) => {
                // SAFETY: the value is that table.
                let buckets =
                    unsafe { Buckets::of(self.address, table, self.type_at(table.entry)) };
                Box::new(buckets.entries(first).filter_map(move |address| {
                    let entry = self.at(table.entry, address);
                    let [key, value] = entry.fields() else { return None };
                    Some((Label::Key(entry.field(key)), entry.field(value)))
                }))
            }
            Kind::BTree(tree) => {
                let slot = move |index, start: *mut u8, at| {
                    self.at(index, start.wrapping_add(at * self.type_at(index).size))
                };
                // SAFETY: the value is that tree.
                let root = unsafe { Node::root(self.address, tree) };
                Box::new(root.into_iter().flat_map(move |root| root.entries(first)).map(
                    move |(node, at)| {
                        let (keys, values) =
                            (node.wrapping_add(tree.keys), node.wrapping_add(tree.values));
                        (Label::Key(slot(tree.key, keys, at)), slot(tree.value, values, at))
                    },
                ))
            }
            Kind::Pointer { .. } | Kind::Cell { .. } => {
                Box::new(self.inner().map(|inner| (Label::Inner, inner)).into_iter().skip(first))
            }
            _ => match self.items() {
                Some(items) => Box::new(
                    (first..items.len).map(move |at| (Label::Index, self.element(items, at))),
                ),
                None => Box::new(
                    self.fields()
                        .iter()
                        .skip(first)
                        .map(move |it| (Label::Field(it), self.field(it))),
                ),
            },
        }
    }

    pub(super) fn element(self, items: Items, at: usize) -> Self {
        self.at(items.item, items.address(at, self.type_at(items.item).size))
    }

    /// Returns the length that a collection had, if its snapshot has left it out.
    pub fn left_out_len(self) -> Option<usize> {
        let is_collection =
            self.is_map() || matches!(self.kind.kind, Kind::Vector(_) | Kind::Slice { .. });
        let found =
            self.left_out?.iter().find(|(address, _)| is_collection && *address == self.address);
        found.map(|(_, len)| *len)
    }
}
