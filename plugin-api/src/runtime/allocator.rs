//! The game's global allocator, under names that the executable exports.
//!
//! A `#[global_allocator]` in a binary is hidden from loaded code, so each line is linked with
//! one that forwards here.

#![expect(unsafe_code, reason = "an allocator's interface is unsafe")]

use std::alloc::Layout;

/// # Safety
/// As for [`std::alloc::alloc`].
#[inline(never)]
pub unsafe fn alloc(layout: Layout) -> *mut u8 {
    // SAFETY: the caller makes the same promises.
    unsafe { std::alloc::alloc(layout) }
}

/// # Safety
/// As for [`std::alloc::alloc_zeroed`].
#[inline(never)]
pub unsafe fn alloc_zeroed(layout: Layout) -> *mut u8 {
    // SAFETY: the caller makes the same promises.
    unsafe { std::alloc::alloc_zeroed(layout) }
}

/// # Safety
/// As for [`std::alloc::realloc`].
#[inline(never)]
pub unsafe fn realloc(block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
    // SAFETY: the caller makes the same promises.
    unsafe { std::alloc::realloc(block, layout, new_size) }
}

/// # Safety
/// As for [`std::alloc::dealloc`].
#[inline(never)]
pub unsafe fn dealloc(block: *mut u8, layout: Layout) {
    // SAFETY: the caller makes the same promises.
    unsafe { std::alloc::dealloc(block, layout) }
}
