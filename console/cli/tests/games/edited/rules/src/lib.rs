use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub const SLOTS: usize = 2;
const TAX: u32 = 1;

pub enum Mood {
    Calm,
    Angry,
}

pub struct Bag {
    pub slots: [u8; SLOTS],
    pub mood: Mood,
}

#[inline]
pub fn taxed(coins: u32) -> u32 {
    coins - TAX
}

pub fn ticket() -> u32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    LAST.fetch_add(1, Relaxed) + 1
}
