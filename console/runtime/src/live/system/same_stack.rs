//! Where no stack can be switched to, loaded code runs on the game's.

pub struct OwnStack;

impl OwnStack {
    pub fn new() -> Self {
        Self
    }

    pub fn run<T>(&self, body: impl FnOnce() -> T) -> T {
        body()
    }
}
