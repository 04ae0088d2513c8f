//! Keeps a fault in edited code from ending the game: a panic, or a loop or a recursion that never
//! ends.

use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::agent::agent;

/// The agent sets this several times a second, once the game has been edited.
pub static IS_CHECK_DUE: AtomicBool = AtomicBool::new(false);

/// The result of a frame. After a panic, the game goes on as if the frame had given this value.
pub trait Resumable {
    fn after_panic() -> Self;
}

impl Resumable for () {
    fn after_panic() {}
}

impl<T: Resumable, E> Resumable for Result<T, E> {
    fn after_panic() -> Self {
        Ok(T::after_panic())
    }
}

impl<T: Resumable> Resumable for Option<T> {
    fn after_panic() -> Self {
        Some(T::after_panic())
    }
}

/// Runs part of a frame. Returns `None` if it has panicked, and the game is to be frozen.
pub(crate) fn try_frame<T>(work: impl FnOnce() -> T) -> Option<T> {
    let Some(agent) = agent() else { return Some(work()) };
    let (mut work, mut result) = (Some(work), None);
    agent.edits().run_frame(&mut || result = work.take().map(|work| work()));
    result
}

pub fn run_frame<T: Resumable>(work: impl FnOnce() -> T) -> T {
    try_frame(work).unwrap_or_else(T::after_panic)
}

/// Returns whether a frame has panicked, and no frame point has held the game since.
pub fn has_panicked() -> bool {
    agent().is_some_and(|agent| agent.edits().has_panicked())
}

/// Starts each edited function.
#[inline(never)]
#[track_caller]
pub fn check_depth() {
    let place = Location::caller();
    agent().inspect(|agent| agent.edits().check_depth(place));
}

/// Starts each loop of an edited function.
#[inline(always)]
#[track_caller]
pub fn check_loop() {
    if IS_CHECK_DUE.load(Ordering::Relaxed) {
        check_time(Location::caller());
    }
}

#[cold]
#[inline(never)]
fn check_time(place: &'static Location<'static>) {
    IS_CHECK_DUE.store(false, Ordering::Relaxed);
    agent().inspect(|agent| agent.edits().check_time(place));
}
