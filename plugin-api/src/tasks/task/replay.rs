//! Checks the calls of a task against its record.

use std::panic;
use std::thread;

use crate::base::encoding::encode_inline;
use crate::tasks::record::log::{Fingerprint, Mode};
use crate::tasks::task::slot::CallSite;
use crate::tasks::task::state::StateCell;

impl StateCell {
    /// During a replay, returns the recorded result of this call. If the record has no such call
    /// next, the task is unwound.
    pub fn replayed(&self, call: Fingerprint, at: CallSite) -> Option<Vec<u8>> {
        let replayed = {
            let record = &mut self.borrow_mut().record;
            record.is_muted().then(|| record.replay_call(call))?
        };
        Some(replayed.unwrap_or_else(|| {
            self.diverge(at);
            Vec::new()
        }))
    }

    /// Notes if a replayed value differs from the recorded one. A `HashMap` is decoded in a
    /// different order, which only encoding it again can reveal.
    #[inline(never)]
    pub fn check_replayed(&self, value: &dyn erased_serde::Serialize, bytes: &[u8], at: CallSite) {
        let is_replay = self.borrow().record.is_muted();
        if is_replay
            && !bytes.is_empty()
            && !encode_inline(value).is_ok_and(|again| *again == *bytes)
        {
            self.borrow_mut().altered_at.get_or_insert(at);
        }
    }

    /// Marks the replay as diverged, and unwinds the task. It returns only if it is called from a
    /// `Drop` while the task is already unwinding.
    pub fn diverge(&self, at: CallSite) {
        let mut state = self.borrow_mut();
        state.record.mode = Mode::Diverged;
        state.diverged_at.get_or_insert(at);
        drop(state);
        if !thread::panicking() {
            panic::resume_unwind(Box::new("its calls differ from the record"));
        }
    }

    /// Runs the body of a recorded call. Nothing inside it is recorded, since a replay skips it.
    pub fn unrecorded<T>(&self, body: impl FnOnce() -> T) -> T {
        struct Restore<'a>(&'a StateCell, Mode);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.borrow_mut().record.mode = self.1;
            }
        }
        let mode = std::mem::replace(&mut self.borrow_mut().record.mode, Mode::Off);
        let _restore = Restore(self, mode);
        body()
    }
}
