//! A large stack for loaded code.
//!
//! Unoptimised code copies a value each time that it moves it, and a lasting variable is moved in
//! and out of its box. On the game's own stack, that would overflow where plain Rust does not.

use std::cell::RefCell;

use corosensei::stack::{DefaultStack, Stack};
use sideline_api::runtime::stack;

/// This is address space: only what a line touches is ever memory.
const SIZE: usize = 256 << 20;

/// Borrowed while code runs on it. `None` if the system has refused the space.
pub struct OwnStack(RefCell<Option<DefaultStack>>);

impl OwnStack {
    pub fn new() -> Self {
        Self(RefCell::new(DefaultStack::new(SIZE).ok()))
    }

    /// `body` must not unwind. Within another call, it runs where that one does.
    pub fn run<T>(&self, body: impl FnOnce() -> T) -> T {
        let mut own = self.0.try_borrow_mut();
        let Ok(Some(own)) = own.as_deref_mut() else { return body() };
        stack::set_own_bounds(Some(own.limit().get()..own.base().get()));
        let value = corosensei::on_stack(own, body);
        stack::set_own_bounds(None);
        value
    }
}
