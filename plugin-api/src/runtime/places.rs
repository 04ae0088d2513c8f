//! How a line tells the console about a place in the game, just before it changes or shows that place.

#![expect(unsafe_code, reason = "a thread-local holds a borrowed closure while a line runs")]

use std::any::type_name;
use std::cell::Cell;
use std::mem::{needs_drop, transmute};

/// What a line has reported.
#[derive(Clone, Copy, Debug)]
pub enum Report {
    /// The line with this id has reached the site with this number.
    Reached(u64, usize, Place),
    /// The assignment at the last site is done.
    Assigned,
}

/// A place, which is valid while it is being reported.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// Its address.
    pub address: *mut u8,
    /// Its size in bytes.
    pub size: usize,
    /// The name of its type.
    pub type_name: &'static str,
    /// Whether dropping it runs any code.
    pub needs_drop: bool,
}

type Observer<'a> = *mut (dyn FnMut(Report) + 'a);

thread_local!(static OBSERVER: Cell<Option<Observer<'static>>> = const { Cell::new(None) });

/// Puts an observer back, also when a line unwinds.
struct Restore(Option<Observer<'static>>);

impl Drop for Restore {
    fn drop(&mut self) {
        OBSERVER.set(self.0);
    }
}

/// Calls `body`, and passes all that is reported on this thread meanwhile to `observer`.
pub fn observe<T>(observer: &mut dyn FnMut(Report), body: impl FnOnce() -> T) -> T {
    // SAFETY: the thread-local has the pointer only until this function ends.
    let observer = unsafe { transmute::<Observer<'_>, Observer<'static>>(observer) };
    let _outer = Restore(OBSERVER.replace(Some(observer)));
    body()
}

#[inline(never)]
fn report(report: Report) {
    let taken = Restore(OBSERVER.take());
    // SAFETY: `observe` is still running, and no other call can use the observer while it is taken.
    taken.0.inspect(|&observer| unsafe { (*observer)(report) });
}

#[inline(never)]
fn reach(site: (u64, usize), address: *mut u8, size: usize, kind: (&'static str, bool)) {
    let (type_name, needs_drop) = kind;
    report(Report::Reached(site.0, site.1, Place { address, size, type_name, needs_drop }));
}

/// Reports a place, and passes it on.
pub fn note<T: ?Sized>(site: (u64, usize), place: &T) -> &T {
    let kind = (type_name::<T>(), const { needs_drop::<T>() });
    reach(site, &raw const *place as *mut u8, size_of_val(place), kind);
    place
}

/// Does the same for a place that is borrowed mutably.
pub fn note_mut<T: ?Sized>(site: (u64, usize), place: &mut T) -> &mut T {
    let (size, kind) = (size_of_val(place), (type_name::<T>(), const { needs_drop::<T>() }));
    reach(site, &raw mut *place as *mut u8, size, kind);
    place
}

/// Takes an assignment, so that the temporaries of its place are still alive.
#[inline(never)]
pub fn assigned((): ()) {
    report(Report::Assigned);
}
