//! What generated code and the engine say to each other. Not public API: it changes in any release.
//!
//! Whatever is generic here is compiled again for each line, so the work is done behind `dyn`.

pub mod allocator;
mod bounded;
mod context;
pub mod literal;
mod outcome;
pub mod output;
pub mod stack;
pub mod watch;

pub use bounded::format_bounded;
pub use context::{API_STAMP, Body, Context, Entry};
pub use literal::Literal;
pub use outcome::{
    Attempt, Caught, Failed, Failure, Flow, Outcome, Shown, WithDebug, WithDisplay, WithTypeOnly,
    catch, resume, take_outcome,
};

pub use crate::expose::{Expose, Exposed};
pub use crate::names::{nearest, short_type_name};
