//! Runs the body of a loop that never returns, so that an edit can replace it between two rounds.
//!
//! The mirror makes the body a closure that borrows each local, in a fixed order. The old closure is
//! then a valid value of the new closure's type, as long as the locals have the same types.

#![expect(unsafe_code, reason = "it calls the new body with the old closure")]

use std::any::type_name;
use std::future::poll_fn;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, transmute};
use std::pin::Pin;
use std::task::Poll;

use crate::agent::agent;
use crate::frame::{Resumable, try_frame};
use crate::switch::{Instance, SWITCH_MARK, Switch};

type Round<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// How a round has ended.
pub enum Flow<B, R> {
    Continue,
    Break(B),
    Return(R),
    /// By a jump to the label of an outer loop. The number tells these jumps apart.
    Jump(usize),
}

impl<B, R> Resumable for Flow<B, R> {
    fn after_panic() -> Self {
        Self::Continue
    }
}

/// Lives as long as the loop runs. An edit is refused unless it has a body for each such loop.
#[derive(Default)]
pub struct MainLoop<const KEY: u64>(Option<Instance>);

impl<const KEY: u64> MainLoop<KEY> {
    /// # Safety
    ///
    /// `L` must be a tuple with a pointer to each local that `KEY` stands for, and `body` must borrow
    /// each of them as a whole, in that order, before it uses any.
    pub unsafe fn run<L, T: Resumable, F: FnOnce() -> T>(&mut self, _: L, body: F) -> T {
        let switch = const {
            &Switch(SWITCH_MARK, KEY, call::<F, T> as *const (), Some(instance::<L, T, F>))
        };
        let (newest, mut body) = (self.enter(switch), ManuallyDrop::new(body));
        // SAFETY: it is `call` for this closure, or for one with the same captures and result.
        let newest = unsafe { transmute::<*const (), unsafe fn(*mut F) -> T>(newest) };
        // SAFETY: the closure is not used again.
        try_frame(|| unsafe { newest(&raw mut *body) }).unwrap_or_else(T::after_panic)
    }

    /// # Safety
    ///
    /// As for [`run`](Self::run).
    pub unsafe fn run_async<'a, L, T: Resumable, R, F>(
        &mut self,
        _: L,
        body: F,
    ) -> impl Future<Output = T> + use<'a, KEY, L, T, R, F>
    where
        R: Future<Output = T> + 'a,
        F: FnOnce() -> R,
    {
        let switch = const {
            &Switch(SWITCH_MARK, KEY, start::<F, R> as *const (), Some(instance::<L, T, F>))
        };
        let (newest, mut body) = (self.enter(switch), ManuallyDrop::new(body));
        // SAFETY: it is `start` for this closure, or for one with the same captures and result. The
        // closure is not used again.
        let mut round = unsafe {
            transmute::<*const (), unsafe fn(*mut F) -> Round<'a, T>>(newest)(&raw mut *body)
        };
        poll_fn(move |cx| {
            try_frame(|| round.as_mut().poll(cx)).unwrap_or_else(|| Poll::Ready(T::after_panic()))
        })
    }

    /// Returns the address of the body's newest version.
    fn enter(&mut self, switch: &'static Switch) -> *const () {
        let Some(edits) = agent().map(|agent| agent.edits()) else { return switch.2 };
        if let (None, Some(instance)) = (self.0, switch.3) {
            edits.note_loop(KEY, *self.0.insert(instance()), true);
        }
        let is_replaceable = self.0.is_some_and(|instance| !instance.type_name.is_empty());
        is_replaceable.then(|| edits.successor(switch)).flatten().unwrap_or(switch.2)
    }
}

impl<const KEY: u64> Drop for MainLoop<KEY> {
    fn drop(&mut self) {
        if let Some((agent, instance)) = agent().zip(self.0) {
            agent.edits().note_loop(KEY, instance, false);
        }
    }
}

/// Makes rustc take the closure for one that is called once, which may return what it borrows.
pub fn once<T, F: FnOnce() -> T>(body: F) -> F {
    body
}

/// Gives a variable of the body the type of the one outside that it stands for. Because that type is
/// `Copy`, it makes no difference when the variable is dropped.
pub fn unreached<T: Copy>(_: PhantomData<T>) -> T {
    unreachable!()
}

/// Takes the value of a local that the body moves out and back.
#[track_caller]
pub fn moved<T>(slot: &mut Option<T>, name: &str) -> T {
    match slot.take() {
        Some(value) => value,
        None => panic!("the game cannot go on, because the panic has dropped `{name}`"),
    }
}

/// Returns whether the closure captures nothing but the listed locals.
fn has_only<L, F>() -> bool {
    size_of::<F>() == size_of::<L>()
}

/// Two kinds of body get an instance that the agent never accepts. One has further captures, whose
/// types are not known. The other keeps one of its own closures in a local, and that closure's
/// captures change with it.
fn instance<L, T, F>() -> Instance {
    let instance = Instance::of::<(L, T)>();
    match has_only::<L, F>() && !instance.type_name.contains(&format!("{}::", type_name::<F>())) {
        true => instance,
        false => Instance { type_name: "", ..Instance::of::<F>() },
    }
}

/// # Safety
///
/// `body` must point to a closure that is not used again.
unsafe fn call<F: FnOnce() -> T, T>(body: *mut F) -> T {
    // SAFETY: the caller guarantees it.
    unsafe { body.read()() }
}

/// # Safety
///
/// As for [`call`].
unsafe fn start<'a, F: FnOnce() -> R, R: Future + 'a>(body: *mut F) -> Round<'a, R::Output> {
    // SAFETY: the caller guarantees it.
    Box::pin(unsafe { body.read()() })
}
