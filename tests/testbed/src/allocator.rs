#![expect(unsafe_code, reason = "an allocator's interface is unsafe")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering;

use sideline_testbed::BYTES_ALLOCATED;

/// Hands out addresses inside the system's blocks, so that mixing the two up ends the process.
pub struct Shifted;

fn padded(layout: Layout) -> (Layout, usize) {
    let shift = layout.align().max(32);
    (Layout::from_size_align(layout.size() + shift, layout.align()).unwrap_or(layout), shift)
}

// SAFETY: each block is the system's, longer by a multiple of its alignment and shifted by as much.
unsafe impl GlobalAlloc for Shifted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES_ALLOCATED.fetch_add(layout.size(), Ordering::Relaxed);
        let (padded, shift) = padded(layout);
        // SAFETY: the size is not zero.
        let block = unsafe { System.alloc(padded) };
        if block.is_null() { block } else { block.wrapping_add(shift) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (padded, shift) = padded(layout);
        // SAFETY: this is the block and the layout that `alloc` used.
        unsafe { System.dealloc(block.wrapping_sub(shift), padded) }
    }
}
