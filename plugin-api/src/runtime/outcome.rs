//! How a line hands back its value, or the error that a `?` met.

use std::any::type_name;
use std::cell::Cell;
use std::fmt::{self, Debug, Display};
use std::panic::{self, AssertUnwindSafe, Location};

use crate::base::bounded::format_bounded;
use crate::base::names::short_type_name;

const LONGEST_VALUE: usize = 16 * 1024;

/// What a line left behind.
#[derive(Debug)]
pub enum Outcome {
    /// Its last expression, printed.
    Value(String),
    /// The error that ended it.
    Error {
        /// The error, printed.
        message: String,
        /// Where it was met.
        at: &'static Location<'static>,
    },
}

// Kept out of the return value, so that a line has no `String` to drop and no glue to compile.
thread_local!(static OUTCOME: Cell<Option<Outcome>> = const { Cell::new(None) });

/// Takes what the line that just ran on this thread left behind.
pub fn take_outcome() -> Option<Outcome> {
    OUTCOME.take()
}

/// The return type of a line.
pub type Flow = Result<(), Failed>;

/// Proof that an [`Outcome::Error`] was left.
pub struct Failed(());

/// Serves a `?` that the engine did not rewrite, inside a macro that it does not know.
impl<E: Display> From<E> for Failed {
    #[track_caller]
    fn from(error: E) -> Self {
        fail_with_display(&error)
    }
}

#[track_caller]
fn fail(error: fmt::Arguments<'_>) -> Failed {
    fail_at(Location::caller(), format_bounded(error, LONGEST_VALUE))
}

pub(crate) fn fail_at(at: &'static Location<'static>, message: String) -> Failed {
    OUTCOME.set(Some(Outcome::Error { message, at }));
    Failed(())
}

#[track_caller]
#[inline(never)]
fn fail_with_display(error: &dyn Display) -> Failed {
    // The alternate form is where anyhow and eyre give the causes.
    fail(format_args!("{error:#}"))
}

#[track_caller]
#[inline(never)]
fn fail_with_debug(error: &dyn Debug) -> Failed {
    fail(format_args!("{error:?}"))
}

#[inline(never)]
fn show_debug(value: &dyn Debug) {
    let text = format_bounded(format_args!("{value:?}"), LONGEST_VALUE);
    OUTCOME.set((text != "()").then(|| Outcome::Value(text.replace('\n', "\\n"))));
}

#[inline(never)]
fn show_type(full_name: &str) {
    OUTCOME.set(Some(Outcome::Value(format!("<{}>", short_type_name(full_name)))));
}

/// A line's value. `show` is the inherent method if `T` is `Debug`, else [`WithTypeOnly`]'s.
pub struct Shown<'a, T: ?Sized>(pub &'a T);

impl<T: Debug + ?Sized> Shown<'_, T> {
    /// Leaves the value as the line's outcome.
    pub fn __sideline_show(self) {
        show_debug(&self.0);
    }
}

/// Shows a value that has no `Debug`.
pub trait WithTypeOnly {
    /// Leaves the value's type as the line's outcome.
    fn __sideline_show(self);
}

impl<T: ?Sized> WithTypeOnly for Shown<'_, T> {
    fn __sideline_show(self) {
        show_type(type_name::<T>());
    }
}

/// The error that a `?` met. Method look-up tries [`WithDisplay`] first, then [`WithDebug`].
pub struct Failure<'a, E>(pub &'a E);

/// Reports an error through `Display`.
pub trait WithDisplay {
    /// Leaves the error as the line's outcome.
    fn __sideline_fail(self) -> Failed;
}

impl<E: Display> WithDisplay for Failure<'_, E> {
    #[track_caller]
    fn __sideline_fail(self) -> Failed {
        fail_with_display(self.0)
    }
}

/// Reports an error that has no `Display`.
pub trait WithDebug {
    /// Leaves the error as the line's outcome.
    fn __sideline_fail(self) -> Failed;
}

impl<E: Debug> WithDebug for &Failure<'_, E> {
    #[track_caller]
    fn __sideline_fail(self) -> Failed {
        fail_with_debug(self.0)
    }
}

/// What `?` accepts in a line: unlike a function, it may mix `Result` and `Option`.
#[diagnostic::on_unimplemented(
    message = "the `?` operator can only be applied to a `Result` or an `Option`",
    label = "this is a `{Self}`"
)]
pub trait Attempt {
    /// The type that `?` gives.
    type Output;
    /// The type that ends the line.
    type Error;
    /// Tells the two apart.
    fn attempt(self) -> Result<Self::Output, Self::Error>;
}

impl<T, E> Attempt for Result<T, E> {
    type Output = T;
    type Error = E;

    fn attempt(self) -> Self {
        self
    }
}

impl<T> Attempt for Option<T> {
    type Output = T;
    type Error = &'static str;

    // Not `ok_or`, which would be one more generic function for each line to compile.
    fn attempt(self) -> Result<T, &'static str> {
        match self {
            Some(value) => Ok(value),
            None => Err("`?` met a `None`"),
        }
    }
}

/// How a body ended, a panic included.
pub struct Caught(std::thread::Result<Flow>);

/// Runs `body` and never unwinds, so that what was lent to it can always be put back.
#[inline(never)]
pub fn catch(body: &mut dyn FnMut() -> Flow) -> Caught {
    Caught(panic::catch_unwind(AssertUnwindSafe(body)))
}

/// Goes on as the body given to [`catch`] would have.
#[inline(never)]
pub fn resume(caught: Caught) -> Flow {
    caught.0.unwrap_or_else(|payload| panic::resume_unwind(payload))
}
