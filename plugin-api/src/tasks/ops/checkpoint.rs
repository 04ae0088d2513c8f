//! Loops whose record does not grow, because each round replaces the record of the previous one.

use std::future::poll_fn;
use std::panic::Location;
use std::pin::pin;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::limits::watch;
use crate::tasks::ops::calls::read_back;
use crate::tasks::record::log::{Fingerprint, Mode, to_inline_bytes};
use crate::tasks::scheduler::queues::{Task, require_task};
use crate::tasks::task::slot::CallSite;

const ROUND: Fingerprint = Fingerprint::of("round");

/// Loops endlessly, with a checkpoint before each round. A load resumes at the last checkpoint, so
/// `state` must hold everything that one round passes to the next.
#[track_caller]
pub fn forever<State: Serialize + DeserializeOwned>(
    state: State,
    round: impl AsyncFn(&mut State),
) -> impl Future<Output = ()> {
    let at = Location::caller();
    async move { _ = rounds(state, round, |()| true, at).await }
}

/// Like [`forever`], but stops when a round returns `false`, and then returns the state.
#[track_caller]
pub fn repeat_while<State: Serialize + DeserializeOwned>(
    state: State,
    round: impl AsyncFn(&mut State) -> bool,
) -> impl Future<Output = State> {
    rounds(state, round, |goes_on| goes_on, Location::caller())
}

pub async fn rounds<State: Serialize + DeserializeOwned, T>(
    mut state: State,
    round: impl AsyncFn(&mut State) -> T,
    goes_on: impl Fn(T) -> bool,
    at: CallSite,
) -> State {
    let mut span = RoundSpan { task: require_task(), start: 0, left_at: 0, is_alone: false };
    loop {
        let has_bytes = size_of::<State>() > 0;
        if let Some(saved) = span.begin_round(has_bytes.then_some(&state), at).filter(|_| has_bytes)
            && let Some(saved) = read_back(&span.task, &saved, at)
        {
            state = saved;
        }
        let result = {
            let mut body = pin!(round(&mut state));
            poll_fn(|cx| {
                span.enter();
                let poll = body.as_mut().poll(cx);
                span.leave();
                poll
            })
            .await
        };
        if !goes_on(result) {
            return state;
        }
    }
}

/// The part of the task's record that belongs to the current round.
struct RoundSpan {
    task: Rc<Task>,
    start: u32,
    left_at: u32,
    /// Whether no concurrent future has recorded a step in this part, so that it can be removed.
    is_alone: bool,
}

impl RoundSpan {
    /// Records a checkpoint. In a replay, it returns the state that was recorded.
    fn begin_round(&mut self, state: Option<&impl Serialize>, at: CallSite) -> Option<Vec<u8>> {
        self.begin_erased(state.map(|state| state as _), at)
    }

    #[inline(never)]
    fn begin_erased(
        &mut self,
        value: Option<&dyn erased_serde::Serialize>,
        at: CallSite,
    ) -> Option<Vec<u8>> {
        // A loop that is compiled into the game has no other time check.
        watch::check_round();
        let mode = self.task.state.borrow().record.mode;
        let bytes = value.filter(|_| mode == Mode::Live).map(to_inline_bytes).unwrap_or_default();
        let mut state = self.task.state.borrow_mut();
        let slots = state.slots.iter().map(|slot| slot.place);
        let has_left_nothing =
            slots.chain(state.holds.iter().map(|hold| hold.place)).all(|place| place < self.start);
        if mode == Mode::Live && self.is_alone && has_left_nothing {
            state.record.truncate(self.start);
        }
        self.start = state.record.place();
        (self.left_at, self.is_alone) = (self.start + 1, true);
        state.record.note_call(ROUND, &bytes);
        drop(state);
        if mode == Mode::Live { None } else { self.task.state.replayed(ROUND, at) }
    }

    #[inline(never)]
    fn enter(&mut self) {
        self.is_alone &= self.task.state.borrow().record.has_only_wakes(self.left_at, self.start);
    }

    #[inline(never)]
    fn leave(&mut self) {
        self.left_at = self.task.state.borrow().record.place();
    }
}
