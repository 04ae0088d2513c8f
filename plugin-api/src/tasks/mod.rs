//! Tasks are futures that the game's loop runs on game time, and that can continue from a save.
//!
//! A future cannot be serialised, so a load replays it. A task is polled once for each wait that
//! ends. The order in which its waits ended and the results of its calls are therefore all that a
//! save has to record.
//!
//! See [`Tasks`] for an example.

// Layers, lowest first: record, task, scheduler, ops.
pub(crate) mod ops;
pub(crate) mod record;
pub(crate) mod scheduler;
pub(crate) mod task;

pub use futures_concurrency::future::{Join, Race};
pub use simple_easing as easing;

pub use crate::tasks::ops::action::GameAction;
pub use crate::tasks::ops::actor::{actor, this_actor};
pub use crate::tasks::ops::calls::{game_time, random, with_context, with_game, with_state};
pub use crate::tasks::ops::checkpoint::{forever, repeat_while};
pub use crate::tasks::ops::future::Wait;
pub use crate::tasks::ops::locks::{ActorLock, lock_all};
pub use crate::tasks::ops::sequence::Sequence;
pub use crate::tasks::ops::triggers::{Cause, Fired, Triggers};
pub use crate::tasks::ops::tween::{Tween, Tweenable, tween};
pub use crate::tasks::ops::waits::{next_event, next_event_with, next_frame, timeout, until, wait};
pub use crate::tasks::scheduler::handle::Tasks;
pub use crate::tasks::task::actor::Actor;
