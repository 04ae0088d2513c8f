//! The interface between generated code and the engine. It is not public API, and can change in any
//! release.
//!
//! Generic code in this module is compiled again for each line, so the work is done behind `dyn`.

pub mod allocator;
mod async_line;
mod endless;
mod layout;
pub mod literal;
mod outcome;
pub mod places;
mod services;

pub use sideline_macros::standard_input;

pub use crate::base::bounded::format_bounded;
pub use crate::base::encoding::{decode, decode_as, encode};
pub use crate::base::field::{Field, Visitor};
pub use crate::base::names::{nearest, short_type_name};
pub use crate::base::output;
pub use crate::call::context::Call;
pub use crate::call::instance::{Instance, Step};
pub use crate::call::member::{Member, Supervisor, Unit, pause};
pub use crate::call::registry::{Command, Registry};
pub use crate::events::hub::Hub;
pub use crate::limits::frame_time::{FrameTime, Pace};
pub use crate::limits::{stack, watch};
pub use crate::runtime::async_line::start_line;
pub use crate::runtime::endless::{Interruptible, interruptible};
pub use crate::runtime::layout::{Layout, absent};
pub use crate::runtime::literal::Literal;
pub use crate::runtime::outcome::{
    Attempt, Caught, Failed, Failure, Flow, Made, Outcome, Shown, WithDebug, WithDisplay,
    WithTypeOnly, WithoutItems, catch, resume, take_outcome,
};
pub use crate::runtime::services::{API_STAMP, Body, Entry, Services};
pub use crate::script::adapters::{AsPlugin, AsScript};
pub use crate::script::definition::Definition;
pub use crate::script::errand::Ending;
pub use crate::script::fields::{Persistent, Probe, WithSerde, WithoutSerde};
pub use crate::tasks::scheduler::queues::Scheduler;
pub use crate::tasks::scheduler::routines::NoRun;
pub use crate::tasks::task::lease::{Lease, leasing};
pub use crate::tasks::task::raw::BoxFuture;
pub use crate::values::entity::Lookup;
pub use crate::values::expose::{Expose, Exposed};
pub use crate::values::locals::{Access, Lent, Locals, may_borrow};
pub use crate::values::variables::{
    ByCloning, ByMoving, Inherited, Unset, Variables, lent_as, note_key, share,
};

/// Exposes a state under the name `world`, if its fields have no names of their own.
pub struct Whole<'a, State> {
    /// The state.
    pub world: &'a mut State,
}

/// Returns an address inside the executable or library that this crate is linked into.
#[inline(never)]
pub fn address_in_api() -> *const std::ffi::c_void {
    static MARK: u8 = 1;
    (&raw const MARK).cast()
}
