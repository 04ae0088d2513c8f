//! Runs loaded code on the game's stack, on targets where switching stacks is not supported.

pub struct OwnStack;

impl OwnStack {
    pub fn new() -> Self {
        Self
    }

    pub fn run<T>(&self, body: impl FnOnce() -> T) -> T {
        body()
    }
}
