//! Keeps loaded lines from using up the memory mappings that the game needs for everything else.

use std::time::Instant;

use sideline_common::messages::library::LoadError;

use crate::live::system;

/// An upper estimate of the mappings that one library takes.
const PER_LIBRARY: usize = 4;

/// Counting the mappings takes time in proportion to their number. The next routine count is
/// therefore put off for this many times as long as the last one took.
const REST: u32 = 1000;

pub struct Mappings {
    /// The last count, plus an estimate for the libraries that were loaded since.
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
    /// Accounts for one more library, or fails if the game is near the limit. Call it before
    /// loading.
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
