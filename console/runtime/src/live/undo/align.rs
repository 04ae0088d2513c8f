//! Decides which elements of a sequence are still the same ones after a line. Those keep what the game
//! does to them later, when the line is undone.

use std::collections::HashSet;
use std::ops::Range;

use sideline_common::messages::schema::Kind;

use crate::live::reflect::Value;

/// With more separate runs of replaced elements than this, they are recorded as one.
const MOST_RUNS: usize = 256;

/// Up to this many numbers are each recorded by themselves, and listed by `:changes`.
pub const FEW: usize = 16;

#[derive(Default)]
pub struct Alignment {
    /// The old and the new range of each run that has been replaced, in their order.
    pub replaced: Vec<[Range<usize>; 2]>,
    /// The old start and the new range of each run whose elements may have changed.
    pub paired: Vec<(usize, Range<usize>)>,
}

pub fn align(old: Value<'_>, new: Value<'_>) -> Alignment {
    let (size, dense) =
        (new.item_type().map_or(0, |it| it.size), old.dense_items().zip(new.dense_items()));
    let are_same = |a: usize, b: usize, count: usize| match dense {
        Some((old, new)) => old[a * size..][..count * size] == new[b * size..][..count * size],
        None => old.parts(a).zip(new.parts(b)).take(count).all(|(a, b)| a.1.equals(b.1)),
    };
    let shorter = old.len().min(new.len());
    let start = longest(shorter, |at, count| are_same(at, at, count));
    let end = longest(shorter - start, |at, count| {
        are_same(old.len() - at - count, new.len() - at - count, count)
    });
    let (before, after) = (start..old.len() - end, start..new.len() - end);
    let names = |sequence: Value<'_>, range: &Range<usize>| {
        let elements = sequence.parts(range.start).take(range.len());
        elements.map(|(_, it)| it.identity().map(Value::encoded)).collect::<Option<Vec<_>>>()
    };
    let is_scalar = new.item_type().is_some_and(|it| matches!(it.kind, Kind::Scalar(_)));
    let aligned = if let Some((earlier, later)) = names(old, &before).zip(names(new, &after)) {
        by_names(start, &earlier, &later)
    } else if before == after && (!is_scalar || after.len() <= FEW) {
        Some(Alignment { paired: vec![(start, after.clone())], replaced: Vec::new() })
    } else if before == after {
        Some(changed_runs(after.clone(), &|at, count| are_same(at, at, count)))
    } else {
        removals(before.clone(), after.clone(), &|a, b| are_same(a, b, 1))
    };
    let whole = || Alignment { replaced: vec![[before, after]], paired: Vec::new() };
    let can_grow = matches!(new.kind.kind, Kind::Vector(_));
    let fits = |[old, new]: &[Range<usize>; 2]| can_grow || old.len() == new.len();
    aligned
        .filter(|it| it.replaced.len() <= MOST_RUNS && it.replaced.iter().all(fits))
        .unwrap_or_else(whole)
}

impl Alignment {
    /// Adds elements that have gone or come, to the last run if they follow it.
    fn add(&mut self, gone: Range<usize>, come: Range<usize>) {
        match self.replaced.last_mut() {
            Some([old, new]) if old.end == gone.start && new.end == come.start => {
                (old.end, new.end) = (gone.end, come.end)
            }
            _ => self.replaced.push([gone, come]),
        }
    }
}

/// Returns `None` if the order has changed. Both lists begin at `start`.
fn by_names(start: usize, old: &[Vec<u8>], new: &[Vec<u8>]) -> Option<Alignment> {
    let [earlier, later] = [old, new].map(HashSet::<_>::from_iter);
    let (mut aligned, mut a, mut b) = (Alignment::default(), start, start);
    loop {
        match (old.get(a - start), new.get(b - start)) {
            (None, None) => return Some(aligned),
            (Some(one), Some(other)) if one == other => {
                aligned.paired.push((a, b..b + 1));
                (a, b) = (a + 1, b + 1);
            }
            (Some(one), other) if other.is_none() || !later.contains(one) => {
                aligned.add(a..a + 1, b..b);
                a += 1;
            }
            (one, Some(other)) if one.is_none() || !earlier.contains(other) => {
                aligned.add(a..a, b..b + 1);
                b += 1;
            }
            _ => return None,
        }
    }
}

fn changed_runs(range: Range<usize>, are_same: &dyn Fn(usize, usize) -> bool) -> Alignment {
    let (mut aligned, mut at) = (Alignment::default(), range.start);
    while at < range.end && aligned.replaced.len() <= MOST_RUNS {
        let end = (at..range.end).find(|&it| are_same(it, 1)).unwrap_or(range.end);
        aligned.add(at..end, at..end);
        at = end + longest(range.end - end, |skipped, count| are_same(end + skipped, count));
    }
    aligned
}

/// Returns `None` unless the new elements are some of the old ones, as after a `retain`.
fn removals(
    before: Range<usize>,
    after: Range<usize>,
    is_same: &dyn Fn(usize, usize) -> bool,
) -> Option<Alignment> {
    let (mut aligned, mut next) = (Alignment::default(), after.start);
    for at in before {
        if next < after.end && is_same(at, next) {
            next += 1;
        } else {
            aligned.add(at..at + 1, next..next);
        }
    }
    (next == after.end).then_some(aligned)
}

/// Returns how many positions from 0 on pass a test, which takes a position and a count.
fn longest(most: usize, passes: impl Fn(usize, usize) -> bool) -> usize {
    let (mut passed, mut stride) = (0, 1);
    while stride > 0 && passed < most {
        let count = stride.min(most - passed);
        (passed, stride) =
            if passes(passed, count) { (passed + count, stride * 2) } else { (passed, count / 2) };
    }
    passed
}
