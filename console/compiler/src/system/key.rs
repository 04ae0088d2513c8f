//! Defines the hash that identifies builds, types and statics.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

/// A hash of everything that decides what a build contains.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key(u128);

impl Key {
    /// Returns the hash of this key and `more`.
    pub fn with(self, more: impl AsRef<[u8]>) -> Self {
        let mut hasher = Xxh3::new();
        hasher.update(&self.to_bytes());
        hasher.update(more.as_ref());
        Self(hasher.digest128())
    }

    /// A key that this process has not seen before.
    pub fn unique(self) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        self.with(COUNT.fetch_add(1, Ordering::Relaxed).to_le_bytes())
    }

    /// A key that no run of any game has seen.
    pub fn fresh() -> Self {
        Self::default().with(format!("{:?} {}", SystemTime::now(), std::process::id())).unique()
    }

    /// Returns a shorter id that tells this key from those of the other lines in one run. It is
    /// never 0.
    pub fn short(self) -> u64 {
        self.0 as u64 | 1
    }

    pub fn to_number(self) -> u128 {
        self.0
    }

    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}
