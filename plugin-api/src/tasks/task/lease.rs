//! Gives a task access to the game. While a task is polled, the game is *on offer* in a
//! thread-local, from which one borrower at a time can take it.

#![expect(unsafe_code, reason = "a future cannot be handed a borrow for one poll")]

use std::cell::Cell;
use std::pin::Pin;
use std::ptr::NonNull;
use std::task::{Context, Poll};

use crate::call::context::Call;

/// The real lifetime is not `'static`, but that of the enclosing [`offer`].
type Offered = NonNull<Call<'static>>;

// This is `None` outside an offer, and while the game is borrowed.
thread_local!(static OFFERED: Cell<Option<Offered>> = const { Cell::new(None) });

const IN_A_MACRO: &str =
    "an `.await` inside a macro has held on to the game; write it outside the macro";
const NOT_AVAILABLE: &str = "the game's names work in an `async` block only while a task runs it";

struct Restore(Option<Offered>);

impl Drop for Restore {
    fn drop(&mut self) {
        OFFERED.set(self.0);
    }
}

/// Makes the game available to [`borrow`] and [`Lease::take`] while `body` runs.
pub fn offer<T>(mut call: Call<'_>, body: impl FnOnce() -> T) -> T {
    let _outer = Restore(OFFERED.replace(Some(NonNull::from(&mut call).cast())));
    body()
}

pub fn is_available() -> bool {
    OFFERED.get().is_some()
}

/// Lends the game to `body`. Returns `None` if the game is not on offer, or is borrowed already.
pub fn borrow<T>(body: impl FnOnce(Call<'_>) -> T) -> Option<T> {
    let mut offered = OFFERED.take()?;
    let _back = Restore(Some(offered));
    // SAFETY: the pointer was in the cell, so its `offer` is still running and nobody else has it.
    // `body` works for any lifetime, so it cannot keep a reference.
    Some(body(unsafe { offered.as_mut() }.reborrow()))
}

/// A borrow of the game, which a typed line's task holds between two awaits.
pub struct Lease(Offered);

impl Lease {
    /// Takes the game that is on offer.
    ///
    /// # Safety
    /// The lease must be a local variable of a future that is polled through [`leasing`], and must
    /// not be moved out of that future.
    ///
    /// # Panics
    /// Panics if the game is not on offer.
    #[track_caller]
    #[inline(never)]
    pub unsafe fn take() -> Self {
        let Some(offered) = OFFERED.take() else { panic!("{NOT_AVAILABLE}") };
        Self(offered)
    }

    /// Returns the game and the services.
    #[inline(never)]
    pub fn open(&mut self) -> Call<'_> {
        // SAFETY: `leasing` ends the lease within the poll in which it was taken, and so within its
        // `offer`. Until then the cell is empty. The result does not outlive the lease.
        let call = unsafe { self.0.as_mut() }.reborrow();
        call.draw.set_owner(0);
        call
    }
}

impl Drop for Lease {
    #[inline(never)]
    fn drop(&mut self) {
        OFFERED.set(Some(self.0));
    }
}

/// The future that [`leasing`] returns.
pub struct Leasing<'a, T>(Option<Pin<Box<dyn Future<Output = T> + 'a>>>);

/// Wraps a future that takes leases. If it returns from a poll while it holds a [`Lease`], it is
/// dropped before the game can continue.
pub fn leasing<'a, T>(future: impl Future<Output = T> + 'a) -> Leasing<'a, T> {
    Leasing(Some(Box::pin(future)))
}

impl<T> Future for Leasing<'_, T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        let Some(future) = &mut self.0 else { return Poll::Pending };
        let was_available = is_available();
        let poll = future.as_mut().poll(cx);
        if was_available && !is_available() {
            self.0 = None;
            refuse();
        }
        poll
    }
}

#[cold]
fn refuse() -> ! {
    // This is not a `panic!`, which would report this file as the location.
    std::panic::resume_unwind(Box::new(IN_A_MACRO))
}
