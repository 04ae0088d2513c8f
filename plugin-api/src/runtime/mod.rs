//! What generated code and the engine say to each other. Not public API: it changes in any release.
//!
//! Whatever is generic here is compiled again for each line, so the work is done behind `dyn`.

pub mod allocator;
mod bounded;
mod desk;
mod endless;
mod frame_time;
mod hollow;
mod instance;
mod lasting;
mod layout;
pub mod literal;
mod member;
mod outcome;
pub mod output;
mod services;
pub mod stack;
mod variables;
pub mod watch;

pub use bounded::format_bounded;
pub use desk::{Command, Desk};
pub use endless::{Interruptible, interruptible};
pub use frame_time::{FrameTime, Pace};
pub(crate) use hollow::NIL;
pub use instance::{AsPlugin, AsScript, Call, Instance, Step};
pub(crate) use lasting::{Encoded, encode_inline};
pub use lasting::{
    Field, Lasting, Probe, Visitor, WithSerde, WithoutSerde, decode, decode_as, encode,
};
pub use layout::{Layout, absent};
pub use literal::Literal;
pub use member::{Member, Supervisor, Unit, pause};
pub(crate) use outcome::fail_at;
pub use outcome::{
    Attempt, Caught, Failed, Failure, Flow, Outcome, Shown, WithDebug, WithDisplay, WithTypeOnly,
    catch, resume, take_outcome,
};
pub use services::{API_STAMP, Body, Entry, Services};
pub use variables::{ByCloning, ByMoving, Inherited, Unset, Variables, lent_as, note_key, share};

/// Gives the name `world` to a state whose fields have none.
pub struct Whole<'a, State> {
    /// The state.
    pub world: &'a mut State,
}

/// An address in the executable or library that this crate is linked into.
#[inline(never)]
pub fn whereabouts() -> *const std::ffi::c_void {
    static MARK: u8 = 1;
    (&raw const MARK).cast()
}

pub use crate::Definition;
pub use crate::entity::Lookup;
pub use crate::errand::Ending;
pub use crate::events::Hub;
pub use crate::expose::{Expose, Exposed};
pub use crate::names::{nearest, short_type_name};
pub use crate::tasks::internal::*;
