//! How a task reaches the game: it is on offer while the task runs, to one borrower at a time.

#![expect(unsafe_code, reason = "a future cannot be handed a borrow for one poll")]

use std::cell::Cell;
use std::pin::Pin;
use std::ptr::NonNull;
use std::task::{Context, Poll};

use crate::call::context::Call;

/// Its lifetime is in truth that of an [`offer`].
type Offered = NonNull<Call<'static>>;

// `None` outside an offer, and while it is borrowed.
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

pub fn offer<T>(mut call: Call<'_>, body: impl FnOnce() -> T) -> T {
    let _outer = Restore(OFFERED.replace(Some(NonNull::from(&mut call).cast())));
    body()
}

pub fn is_available() -> bool {
    OFFERED.get().is_some()
}

/// `None` if it is not on offer.
pub fn borrow<T>(body: impl FnOnce(Call<'_>) -> T) -> Option<T> {
    let mut offered = OFFERED.take()?;
    let _back = Restore(Some(offered));
    // SAFETY: it was in the cell, so its `offer` is under way and nobody else has it. `body` works
    // for any lifetime, so it can keep nothing.
    Some(body(unsafe { offered.as_mut() }.reborrow()))
}

/// The game, for the stretch of a typed task between two awaits.
pub struct Lease(Offered);

impl Lease {
    /// # Safety
    /// It must be a local variable of a future that is polled through [`leasing`], and stay there.
    ///
    /// # Panics
    /// If the game is not on offer.
    #[track_caller]
    #[inline(never)]
    pub unsafe fn take() -> Self {
        let Some(offered) = OFFERED.take() else { panic!("{NOT_AVAILABLE}") };
        Self(offered)
    }

    /// All that there is to reach.
    #[inline(never)]
    pub fn open(&mut self) -> Call<'_> {
        // SAFETY: `leasing` ends the lease with the poll in which it was taken, and so within its
        // `offer`. Until then the cell is empty. What this gives lasts no longer than the lease.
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

/// What [`leasing`] gives.
pub struct Leasing<'a, T>(Option<Pin<Box<dyn Future<Output = T> + 'a>>>);

/// Drops a future that waits with a [`Lease`] in hand, before the game can go on beneath it.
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
    // Not a panic, whose place would be here.
    std::panic::resume_unwind(Box::new(IN_A_MACRO))
}
