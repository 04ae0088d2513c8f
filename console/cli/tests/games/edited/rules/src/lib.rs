use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub const SLOTS: usize = 2;
const TAX: u32 = 1;

pub enum Mood {
    Calm,
    Angry,
}

pub mod sizes {
    pub const SLOTS: usize = 3;
    pub const DEPTH: usize = 1;

    pub mod small {
        pub const SLOTS: usize = 2;
    }
}

use sizes::DEPTH as DEEP;

macro_rules! constant {
    ($name:ident = $value:expr) => {
        pub const $name: usize = $value;
    };
}

constant!(WIDTH = 1);

pub struct Shelf(pub [[u8; DEEP]; WIDTH]);

pub static MOTTO: &str = include_str!("motto.txt");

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
