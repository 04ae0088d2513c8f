//! Runs loaded code on a large stack of its own.
//!
//! Unoptimised code copies a value each time that it moves it, and a persistent variable is moved
//! in and out of its box. On the game's own stack, that could overflow where plain Rust does not.

use std::cell::RefCell;

use corosensei::stack::{DefaultStack, Stack};
use sideline_api::runtime::stack;

/// This only reserves address space. Memory is used only for the part that a line touches.
const SIZE: usize = 256 << 20;

/// The cell is borrowed while code runs on the stack. It holds `None` if the system has refused the
/// address space.
pub struct OwnStack(RefCell<Option<DefaultStack>>);

impl OwnStack {
    pub fn new() -> Self {
        Self(RefCell::new(DefaultStack::new(SIZE).ok()))
    }

    /// Runs `body`, which must not unwind, on this stack. A nested call stays on the current stack.
    pub fn run<T>(&self, body: impl FnOnce() -> T) -> T {
        let mut own = self.0.try_borrow_mut();
        let Ok(Some(own)) = own.as_deref_mut() else { return body() };
        stack::set_own_bounds(Some(own.limit().get()..own.base().get()));
        let value = corosensei::on_stack(own, body);
        stack::set_own_bounds(None);
        value
    }
}
