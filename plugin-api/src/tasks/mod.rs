//! Futures that the game's loop runs on game time, and that a save can continue.
//!
//! A task is polled once for each wait that ends, so the order of those endings, and what its calls
//! returned, is all that a replay needs.

// The layers, lowest first: `record`, `task`, `scheduler`, `ops`. Each imports only from those before it.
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
