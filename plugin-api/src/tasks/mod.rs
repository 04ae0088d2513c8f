//! Futures that the game's loop runs on game time, and that a save can continue.
//!
//! A task is polled once for each wait that ends, so the order of those endings, and what its calls
//! returned, is all that a replay needs.

mod action;
mod actor;
mod calls;
mod checkpoint;
mod cycles;
mod handle;
mod lease;
mod listing;
mod locks;
mod prefetch;
mod record;
mod routines;
mod saving;
mod scheduler;
mod sequence;
mod state;
mod task;
mod triggers;
mod tween;
mod typed;
mod wait;
mod waits;

pub use futures_concurrency::future::{Join, Race};
pub use simple_easing as easing;

pub use self::action::GameAction;
pub use self::actor::{Actor, actor, this_actor};
pub use self::calls::{game_time, random, with_context, with_game, with_state};
pub use self::checkpoint::{forever, repeat_while};
pub use self::handle::Tasks;
pub use self::locks::{ActorLock, lock_all};
pub(crate) use self::record::to_bytes;
pub(crate) use self::routines::{Run, routine_of};
pub use self::sequence::Sequence;
pub use self::triggers::{Cause, Fired, Triggers};
pub use self::tween::{Tween, Tweenable, tween};
pub use self::wait::Wait;
pub use self::waits::{next_event, next_event_with, next_frame, timeout, until, wait};

/// For the engine and its templates.
pub(crate) mod internal {
    pub use super::lease::{Lease, leasing};
    pub use super::routines::NoRun;
    pub use super::scheduler::Scheduler;
    pub use super::task::BoxFuture;
    pub use super::typed::start_line;
}
