//! The calls through which a task reads the game, the clock and random numbers. A replay gets the
//! recorded results.

use std::any::type_name;
use std::panic::Location;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::names::short_type_name;
use crate::call::context::{Call, Context, downcast_state};
use crate::tasks::record::log::{Fingerprint, Mode, from_bytes, to_inline_bytes};
use crate::tasks::scheduler::jobs::lend;
use crate::tasks::scheduler::queues::{Task, fail_task, require_task};
use crate::tasks::task::slot::CallSite;

const IN_USE: &str = "the game is in use; a line that has its names needs no `with_game`, and neither does the inside of one";

/// Reads or changes the game from a task. A replay does not call `body`, so `body` must return
/// whatever the task needs to know.
#[track_caller]
pub fn with_game<Game: 'static, T: Serialize + DeserializeOwned>(
    body: impl FnOnce(&mut Game) -> T,
) -> T {
    with_game_at(Location::caller(), type_name::<T>(), |call| body(Context::new(call).game))
}

/// Like [`with_game`], but also gives access to events, resources, debug drawing and other tasks.
#[track_caller]
pub fn with_context<Game: 'static, T: Serialize + DeserializeOwned>(
    body: impl FnOnce(&mut Context<'_, Game>) -> T,
) -> T {
    with_game_at(Location::caller(), type_name::<T>(), |call| body(&mut Context::new(call)))
}

/// Like [`with_context`], but also gives access to the state of the script or plugin that owns the
/// task.
#[track_caller]
pub fn with_state<State: 'static, Game: 'static, T: Serialize + DeserializeOwned>(
    body: impl FnOnce(&mut State, &mut Context<'_, Game>) -> T,
) -> T {
    with_game_at(Location::caller(), type_name::<T>(), |call| {
        let mut instance = call.member.map(|member| member.instance.borrow_mut());
        let state = instance.as_mut().and_then(|slot| Some(slot.as_mut()?.state()));
        body(downcast_state(state), &mut Context::new(call))
    })
}

/// Returns the seconds of game time that have passed.
#[track_caller]
pub fn game_time() -> f64 {
    recorded(Fingerprint::of("game_time"), Location::caller(), |task| task.scheduler.game_time())
}

/// Returns a random number in the range `0.0..1.0`. The generator's state is included in saves.
#[track_caller]
pub fn random() -> f32 {
    let draw = |task: &Rc<Task>| task.scheduler.rng.borrow_mut().f32();
    recorded(Fingerprint::of("random"), Location::caller(), draw)
}

#[track_caller]
pub fn with_game_at<T: Serialize + DeserializeOwned>(
    at: CallSite,
    what: &str,
    body: impl FnOnce(Call<'_>) -> T,
) -> T {
    recorded(fingerprint(what), at, |task| {
        lend(task, body).unwrap_or_else(|| fail_task(at, IN_USE))
    })
}

/// Uses the short name, because a type's path differs between a loaded script and one that is
/// compiled into the game.
fn fingerprint(type_name: &str) -> Fingerprint {
    Fingerprint::of("game").and(short_type_name(type_name).as_bytes())
}

#[track_caller]
pub fn recorded<T: Serialize + DeserializeOwned>(
    call: Fingerprint,
    at: CallSite,
    live: impl FnOnce(&Rc<Task>) -> T,
) -> T {
    let task = require_task();
    if let Some(value) =
        task.state.replayed(call, at).and_then(|bytes| read_back(&task, &bytes, at))
    {
        return value;
    }
    let value = task.state.unrecorded(|| live(&task));
    note(&task, call, &value);
    value
}

/// Decodes a recorded value. If it no longer fits the type, the replay has diverged and is unwound.
pub fn read_back<T: Serialize + DeserializeOwned>(
    task: &Task,
    bytes: &[u8],
    at: CallSite,
) -> Option<T> {
    let value = from_bytes(bytes).ok();
    match &value {
        Some(value) => task.state.check_replayed(value, bytes, at),
        None => task.state.diverge(at),
    }
    value
}

#[track_caller]
#[inline(never)]
fn note(task: &Task, call: Fingerprint, value: &dyn erased_serde::Serialize) {
    if task.state.borrow().record.mode == Mode::Live {
        let bytes = to_inline_bytes(value);
        task.state.borrow_mut().record.note_call(call, &bytes);
    }
}
