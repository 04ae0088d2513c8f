//! Makes a possibly endless iterator interruptible. The code in std that consumes an iterator has
//! no checks of its own.

use std::iter::FusedIterator;
use std::{fmt, io};

/// Yields the same items as `I`, and runs a check before each one.
#[derive(Clone)]
pub struct Interruptible<I> {
    items: I,
    check: fn(),
    /// Whether skipping any number of items takes constant time, as it does for a range.
    skips_at_once: bool,
}

/// What can be wrapped. `Kind` only keeps the two impls apart.
pub trait Source<Kind> {}

impl<I: Iterator> Source<()> for I {}

impl Source<u8> for io::Repeat {}

/// Wraps an iterator or an endless reader. `check` must unwind when the line's time is up.
pub fn interruptible<I: Source<Kind>, Kind>(
    items: I,
    skips_at_once: bool,
    check: fn(),
) -> Interruptible<I> {
    Interruptible { items, check, skips_at_once }
}

impl<I: Iterator> Iterator for Interruptible<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        (self.check)();
        self.items.next()
    }

    fn nth(&mut self, mut skipped: usize) -> Option<I::Item> {
        const LONGEST_SKIP: usize = 1 << 12;
        (self.check)();
        while skipped >= LONGEST_SKIP && !self.skips_at_once {
            self.items.nth(LONGEST_SKIP - 1)?;
            skipped -= LONGEST_SKIP;
            (self.check)();
        }
        self.items.nth(skipped)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Interruptible<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        (self.check)();
        self.items.next_back()
    }

    fn nth_back(&mut self, skipped: usize) -> Option<I::Item> {
        (self.check)();
        self.items.nth_back(skipped)
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Interruptible<I> {}

impl<I: FusedIterator> FusedIterator for Interruptible<I> {}

impl io::Read for Interruptible<io::Repeat> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.check)();
        self.items.read(buffer)
    }
}

impl<I: fmt::Debug> fmt::Debug for Interruptible<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skipping_in_steps_reaches_the_same_item() {
        for skipped in [0, 4095, 4096, 4097, 100_000] {
            let ring = || (0..7).cycle();
            assert_eq!(interruptible(ring(), false, || {}).nth(skipped), ring().nth(skipped));
        }
    }
}
