//! Passes the game's calls on to the agent. Without one, as in a test, they do nothing.

use std::cell::Cell;
use std::panic::Location;
use std::sync::{Once, OnceLock};

use crate::local::Local;
use crate::overlay::Overlay;
use crate::switch::{Instance, Switch};

static AGENT: OnceLock<&dyn Agent> = OnceLock::new();

std::thread_local!(static IS_TURN_DONE: Cell<bool> = const { Cell::new(false) });

pub trait Agent: Sync {
    /// Does the console's work at a frame point, and returns whether the game is frozen. If
    /// `may_block`, it returns only when the game may go on.
    fn turn(&self, point: u64, locals: &[Local<'_>], may_block: bool) -> bool;
    fn set_waker(&self, wake: Box<dyn Fn() + Send + Sync>);
    fn overlay(&self) -> Option<&dyn Overlay>;
    fn short_type_name(&self, type_name: &str) -> String;
    fn edits(&self) -> &dyn Edits;
}

/// The part of the agent that edited code calls, from any thread.
pub trait Edits: Sync {
    fn successor(&self, switch: &'static Switch) -> Option<*const ()>;
    fn note_loop(&self, key: u64, instance: Instance, is_running: bool);
    /// Calls `work`. Once the game has been edited, a panic in it freezes the game.
    fn run_frame(&self, work: &mut dyn FnMut());
    /// Returns whether `run_frame` would catch a panic that nothing catches yet.
    fn is_unguarded(&self) -> bool;
    fn has_panicked(&self) -> bool;
    /// Unwinds if the frame has kept this thread busy for too long.
    fn check_time(&self, place: &'static Location<'static>);
    /// Unwinds if the frame is about to overflow this thread's stack.
    fn check_depth(&self, place: &'static Location<'static>);
    fn run_probe(&self, id: u64, line: &mut dyn FnMut() -> String);
    fn freeze(&self);
}

pub fn install(agent: &'static dyn Agent) {
    AGENT.get_or_init(|| agent);
}

pub fn agent() -> Option<&'static dyn Agent> {
    AGENT.get().copied()
}

/// A frame point. It returns when the game may go on.
pub fn pass(point: u64, locals: &[Local<'_>]) {
    agent().filter(|_| !IS_TURN_DONE.take()).inspect(|agent| _ = agent.turn(point, locals, true));
}

/// Has the next frame point do nothing. A function calls this before it hands over to a version that
/// has arrived at its own point.
pub fn skip_turn() {
    IS_TURN_DONE.set(true);
}

/// A frame point of an engine that can show the console. Returns true if the game is frozen, and the
/// engine is to go through a frame without the game's code.
pub fn turn(point: u64, locals: &[Local<'_>]) -> bool {
    let agent = agent().filter(|_| !IS_TURN_DONE.take());
    agent.is_some_and(|agent| agent.turn(point, locals, agent.overlay().is_none()))
}

/// Gives the console a way to ask for a frame. Only the first call has any effect.
pub fn set_waker<F: Fn() + Send + Sync + 'static>(make: impl FnOnce() -> F) {
    static SET: Once = Once::new();
    SET.call_once(|| {
        agent().into_iter().zip([make()]).for_each(|(agent, wake)| agent.set_waker(Box::new(wake)))
    });
}

/// Returns `None` unless the console is shown in the game's window.
pub fn overlay() -> Option<&'static dyn Overlay> {
    agent()?.overlay()
}

/// Returns what the game has read from the keyboard, or nothing if that was meant for the console.
pub fn unless_typing<T: Default>(input: T) -> T {
    if overlay().is_some_and(Overlay::has_keyboard) { T::default() } else { input }
}

pub fn unless_pointing<T: Default>(input: T) -> T {
    if overlay().is_some_and(Overlay::has_pointer) { T::default() } else { input }
}

/// Returns the address of the function's newest version, unless that is this one.
// Because it is never inlined, the optimiser cannot remove the constant.
#[cold]
#[inline(never)]
pub fn successor(switch: &'static Switch) -> Option<*const ()> {
    agent()?.edits().successor(switch)
}

/// Does the same for a function that is part of a frame. If it has no newer version, it may be told
/// to call itself, so that a panic in the edited code below it is caught.
#[cold]
#[inline(never)]
pub fn frame_successor(switch: &'static Switch) -> Option<*const ()> {
    successor(switch).or_else(|| agent()?.edits().is_unguarded().then_some(switch.2))
}
