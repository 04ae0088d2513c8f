//! How a line returns its value, or the error that a `?` propagated.

use std::any::type_name;
use std::cell::Cell;
use std::fmt::{self, Debug, Display};
use std::panic::{self, AssertUnwindSafe, Location};

use crate::base::bounded::format_bounded;
use crate::base::names::short_type_name;

const LONGEST_VALUE: usize = 16 * 1024;

/// The result of a line.
#[derive(Debug)]
pub enum Outcome {
    /// The formatted value of its last expression.
    Value(String),
    /// The error that ended it.
    Error {
        /// The formatted error.
        message: String,
        /// Where the error was propagated.
        at: &'static Location<'static>,
    },
}

// The outcome is not part of the return value, so that a line has no `String` to drop and no drop
// glue to compile.
thread_local!(static OUTCOME: Cell<Option<Outcome>> = const { Cell::new(None) });

/// Takes the outcome of the line that has just run on this thread.
pub fn take_outcome() -> Option<Outcome> {
    OUTCOME.take()
}

/// The return type of a line.
pub type Flow = Result<(), Failed>;

/// Proof that an [`Outcome::Error`] has been stored.
pub struct Failed(());

/// Supports a `?` that the engine did not rewrite because it is inside an unknown macro.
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
    // anyhow and eyre print the causes of an error only in the alternate form.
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

/// Wraps a line's value. `__sideline_show` resolves to the inherent method if `T` is `Debug`, and
/// otherwise to the method of [`WithTypeOnly`].
pub struct Shown<'a, T: ?Sized>(pub &'a T);

impl<T: Debug + ?Sized> Shown<'_, T> {
    /// Stores the value as the line's outcome.
    pub fn __sideline_show(self) {
        show_debug(&self.0);
    }
}

/// Shows a value that has no `Debug`.
pub trait WithTypeOnly {
    /// Stores the name of the value's type as the line's outcome.
    fn __sideline_show(self);
}

impl<T: ?Sized> WithTypeOnly for Shown<'_, T> {
    fn __sideline_show(self) {
        show_type(type_name::<T>());
    }
}

/// Wraps a line's value that a call has made. Method resolution tries the inherent method first, which
/// is for an iterator, and then that of [`WithoutItems`].
pub struct Made<'a, T>(pub &'a mut T);

impl<T: Iterator<Item: Debug>> Made<'_, T> {
    /// Stores the first items as the line's outcome. Returns false if the value is to be shown as it is.
    pub fn __sideline_list(self) -> bool {
        show_items(type_name::<T>(), &mut || self.0.next().map(|item| item_text(&item)))
    }
}

/// Leaves a value that is no iterator to [`Shown`].
pub trait WithoutItems: Sized {
    /// Returns false.
    fn __sideline_list(self) -> bool {
        false
    }
}

impl<T> WithoutItems for Made<'_, T> {}

#[inline(never)]
fn item_text(item: &dyn Debug) -> String {
    format_bounded(format_args!("{item:?}"), LONGEST_VALUE)
}

#[inline(never)]
fn show_items(type_name: &str, next: &mut dyn FnMut() -> Option<String>) -> bool {
    const MOST: usize = 20;
    // A range says more as it is, and these others would wait for their items, or change the game.
    const LEFT_ALONE: [&str; 7] =
        ["std::sync::", "std::io::", "std::net::", "channel", "flume::", "&mut ", "Mut<"];
    if type_name.starts_with("core::ops::") || LEFT_ALONE.iter().any(|it| type_name.contains(it)) {
        return false;
    }
    let mut items = Vec::from_iter(std::iter::from_fn(next).take(MOST + 1));
    items.get_mut(MOST).into_iter().for_each(|last| *last = "…".into());
    show_debug(&format_args!("[{}]", items.join(", ")));
    true
}

/// Wraps the error that a `?` propagates. Method resolution tries [`WithDisplay`] first, and then
/// [`WithDebug`].
pub struct Failure<'a, E>(pub &'a E);

/// Reports an error through `Display`.
pub trait WithDisplay {
    /// Stores the error as the line's outcome.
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
    /// Stores the error as the line's outcome.
    fn __sideline_fail(self) -> Failed;
}

impl<E: Debug> WithDebug for &Failure<'_, E> {
    #[track_caller]
    fn __sideline_fail(self) -> Failed {
        fail_with_debug(self.0)
    }
}

/// The types that `?` accepts in a line. Unlike a function, a line may mix `Result` and `Option`.
#[diagnostic::on_unimplemented(
    message = "the `?` operator can only be applied to a `Result` or an `Option`",
    label = "this is a `{Self}`"
)]
pub trait Attempt {
    /// The type that `?` evaluates to.
    type Output;
    /// The type that ends the line.
    type Error;
    /// Converts the value into a `Result`.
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

    // This avoids `ok_or`, which would be one more generic function for each line to compile.
    fn attempt(self) -> Result<T, &'static str> {
        match self {
            Some(value) => Ok(value),
            None => Err("`?` met a `None`"),
        }
    }
}

/// The result of a line's body, or the payload of its panic.
pub struct Caught(std::thread::Result<Flow>);

/// Runs `body` and catches any panic, so that the variables lent to it can always be put back.
#[inline(never)]
pub fn catch(body: &mut dyn FnMut() -> Flow) -> Caught {
    Caught(panic::catch_unwind(AssertUnwindSafe(body)))
}

/// Returns the result that [`catch`] got, or resumes the panic that it caught.
#[inline(never)]
pub fn resume(caught: Caught) -> Flow {
    caught.0.unwrap_or_else(|payload| panic::resume_unwind(payload))
}
