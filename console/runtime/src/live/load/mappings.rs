//! Keeps loaded lines from using up the memory mappings that the game needs for everything else.

use std::time::Instant;

use sideline_common::messages::library::LoadError;

use crate::live::system;

/// More than a library takes.
const PER_LIBRARY: usize = 4;

/// Counting takes time in proportion to their number, so it is done this many times less often.
const REST: u32 = 1000;

pub struct Mappings {
    /// As last counted, with what the libraries loaded since may have taken.
    used: usize,
    limit: usize,
    next_count: Instant,
}

impl Default for Mappings {
    fn default() -> Self {
        Self { used: 0, limit: usize::MAX, next_count: Instant::now() }
    }
}

impl Mappings {
    /// Call before a library is loaded.
    pub fn reserve(&mut self) -> Result<(), LoadError> {
        if self.is_near_limit() || Instant::now() >= self.next_count {
            self.count();
        }
        if self.is_near_limit() {
            return Err(LoadError::TooManyMappings { used: self.used, limit: self.limit });
        }
        self.used += PER_LIBRARY;
        Ok(())
    }

    fn is_near_limit(&self) -> bool {
        self.used > self.limit / 10 * 9
    }

    fn count(&mut self) {
        let started = Instant::now();
        if let Some(counted) = system::mappings() {
            (self.used, self.limit) = counted;
        }
        self.next_count = Instant::now() + started.elapsed() * REST;
    }
}
