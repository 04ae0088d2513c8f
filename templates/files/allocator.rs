use sideline_prelude::__sideline_runtime::allocator as game;
use std::alloc::{GlobalAlloc, Layout};

struct Forward;

#[global_allocator]
static FORWARD: Forward = Forward;

// SAFETY: each call goes, unchanged, to the game's global allocator.
unsafe impl GlobalAlloc for Forward {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { game::alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { game::alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        unsafe { game::realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { game::dealloc(block, layout) }
    }
}
