//! Each private name here would hide or clash with another if it were simply made public.

use std::ops::Deref;

const LIMIT: u32 = 1;
const count: u32 = 0;
type Result = u8;

trait Loud {
    fn len(self) -> usize;
}

impl Loud for Vec<u8> {
    fn len(self) -> usize {
        1000
    }
}

pub struct Size {
    pub area: u32,
}

pub struct Framed {
    area: u32,
    secret: Result,
    inner: Size,
}

impl Framed {
    pub fn new() -> Self {
        Self { area: LIMIT + count + Loud::len(vec![]) as u32, secret: 5, inner: Size { area: 2 } }
    }

    fn to_string(&self) -> String {
        format!("private {} {}", self.area, self.secret)
    }

    pub fn inside(&self) -> String {
        self.to_string()
    }
}

impl Deref for Framed {
    type Target = Size;

    fn deref(&self) -> &Size {
        &self.inner
    }
}

impl std::fmt::Display for Framed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("displayed")
    }
}

mod tower {
    pub fn tower() -> u32 {
        30
    }
}

pub use self::tower::tower;
