//! What a task may ask of the game, the clock and chance. A replay gets the recorded answers.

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

/// Reads or changes the game from a task. A replay does not call `body`, so what the task is to
/// know must be its result.
#[track_caller]
pub fn with_game<Game: 'static, T: Serialize + DeserializeOwned>(
    body: impl FnOnce(&mut Game) -> T,
) -> T {
    with_game_at(Location::caller(), type_name::<T>(), |call| body(Context::new(call).game))
}

/// As [`with_game`], with events, resources, debug draw and the other tasks.
#[track_caller]
pub fn with_context<Game: 'static, T: Serialize + DeserializeOwned>(
    body: impl FnOnce(&mut Context<'_, Game>) -> T,
) -> T {
    with_game_at(Location::caller(), type_name::<T>(), |call| body(&mut Context::new(call)))
}

/// As [`with_context`], with the state of the script or plugin that owns the task.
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

/// The seconds of game time so far.
#[track_caller]
pub fn game_time() -> f64 {
    recorded(Fingerprint::of("game_time"), Location::caller(), |task| task.scheduler.game_time())
}

/// A number from 0 up to 1. It comes from a generator that a save holds.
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

/// A type's path differs between a loaded script and one that is compiled in.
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

/// A replay whose value no longer fits is unwound.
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
