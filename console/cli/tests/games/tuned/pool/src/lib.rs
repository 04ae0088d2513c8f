//! A dependency with private fields, and an allocator that checks what it is given.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Debug)]
pub struct Pool<T> {
    slots: Vec<Option<T>>,
    used: usize,
}

impl<T> Pool<T> {
    pub fn of(item: T) -> Self {
        Self { slots: vec![Some(item)], used: 1 }
    }

    pub fn add(&mut self, item: T) {
        self.slots.push(Some(item));
        self.used += 1;
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten()
    }
}

pub static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// It keeps each block's layout in front of the block, and fills a block that is freed.
pub struct Strict;

const HEADER: usize = 128;

unsafe impl GlobalAlloc for Strict {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        IN_USE.fetch_add(layout.size(), Relaxed);
        unsafe {
            let block = System.alloc(Layout::from_size_align_unchecked(layout.size() + HEADER, HEADER));
            block.cast::<Layout>().add(1).write(layout);
            block.add(HEADER)
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe {
            let block = block.sub(HEADER);
            if block.cast::<Layout>().add(1).read() != layout {
                std::process::abort();
            }
            block.write_bytes(0xdd, layout.size() + HEADER);
            System.dealloc(block, Layout::from_size_align_unchecked(layout.size() + HEADER, HEADER));
        }
    }
}
