//! [`Wait`], the only future that the scheduler knows. Every kind of waiting is built on it.

use std::cell::{Cell, RefCell};
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::tasks::record::log::{Mode, from_bytes};
use crate::tasks::scheduler::queues::{Task, current_task, fail_task, require_task};
use crate::tasks::task::actor::Actor;
use crate::tasks::task::job::{Job, Work};
use crate::tasks::task::slot::{CallSite, Kind, Slot};

/// The future that [`wait`](crate::tasks::wait()) and [`next_frame`](crate::tasks::next_frame)
/// return.
#[must_use = "it does nothing unless it is awaited"]
pub struct Wait {
    progress: Progress,
    at: CallSite,
}

enum Progress {
    New(Kind),
    Begun(Rc<Task>, u64),
    Over,
}

impl Wait {
    pub(crate) fn new(kind: Kind, at: &'static Location<'static>) -> Self {
        Self { progress: Progress::New(kind), at }
    }

    pub(crate) async fn value<T: Serialize + DeserializeOwned>(mut self) -> T {
        let bytes = std::future::poll_fn(|cx| self.poll_bytes(cx)).await;
        let value = from_bytes(&bytes).unwrap_or_else(|error| {
            fail_task(self.at, format_args!("what was waited for cannot be read: {error}"))
        });
        require_task().state.check_replayed(&value, &bytes, self.at);
        value
    }

    #[inline(never)]
    fn poll_bytes(&mut self, cx: &mut Context<'_>) -> Poll<Vec<u8>> {
        match std::mem::replace(&mut self.progress, Progress::Over) {
            Progress::New(kind) => self.begin(kind, cx.waker()),
            Progress::Begun(task, serial) => {
                let mut state = task.state.borrow_mut();
                let Some(at) = state.slot_index(serial) else { return Poll::Pending };
                if let Some(result) = state.slots[at].result.take() {
                    let slot = state.slots.remove(at);
                    drop(state);
                    task.scheduler.disarm(&task, slot);
                    return Poll::Ready(result);
                }
                drop(state);
                let waker = foreign(cx.waker(), &task);
                let _replaced =
                    std::mem::replace(&mut task.state.borrow_mut().slots[at].waker, waker);
                self.progress = Progress::Begun(task, serial);
            }
            Progress::Over => {}
        }
        Poll::Pending
    }

    /// The fast path, for a wait for the next frame that no combinator wraps. Returns `None` if the
    /// wait must take the general path.
    #[inline]
    fn poll_frame_wait(&mut self, waker: &Waker) -> Option<Poll<()>> {
        match &self.progress {
            Progress::New(Kind::Frame) => {
                let task = current_task().filter(|task| waker.will_wake(&task.waker))?;
                let serial = task.state.begin_frame_wait(self.at)?;
                task.scheduler.arm_for_frame(&task, serial);
                // `Kind::Frame` has nothing to drop.
                std::mem::forget(std::mem::replace(
                    &mut self.progress,
                    Progress::Begun(task, serial),
                ));
                Some(Poll::Pending)
            }
            Progress::Begun(task, serial) if task.state.end_frame_wait(*serial) => {
                self.progress = Progress::Over;
                Some(Poll::Ready(()))
            }
            _ => None,
        }
    }

    fn begin(&mut self, mut kind: Kind, waker: &Waker) {
        let (task, at) = (require_task(), self.at);
        match &mut kind {
            Kind::Time { seconds, until } => {
                *until = task.scheduler.clock.get() + f64::from(*seconds)
            }
            Kind::Work(job) => job.actor.iter().for_each(|actor| _ = actor.found(at)),
            _ => {}
        }
        let (place, mode) = {
            let record = &task.state.borrow().record;
            (record.place(), record.mode)
        };
        let call = (mode != Mode::Off).then(|| kind.fingerprint());
        let is_live =
            mode == Mode::Live || call.and_then(|call| task.state.replayed(call, at)).is_none();
        let waker = foreign(waker, &task);
        let serial = task.state.next_serial();
        let mut state = task.state.borrow_mut();
        let slot = Slot { serial, place, at, kind, waker, result: None };
        if is_live {
            call.inspect(|&call| state.record.note_call(call, &[]));
            task.scheduler.arm(&task, &slot);
        }
        state.slots.push(slot);
        drop(state);
        self.progress = Progress::Begun(task, serial);
    }
}

fn foreign(waker: &Waker, task: &Task) -> Option<Waker> {
    (!waker.will_wake(&task.waker)).then(|| waker.clone())
}

impl Future for Wait {
    type Output = ();

    #[inline(never)]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.poll_frame_wait(cx.waker()).unwrap_or_else(|| self.poll_bytes(cx).map(drop))
    }
}

impl Drop for Wait {
    #[inline]
    fn drop(&mut self) {
        if let Progress::Begun(task, serial) = &self.progress {
            abandon(task, *serial);
        }
    }
}

#[inline(never)]
fn abandon(task: &Rc<Task>, serial: u64) {
    let at = task.state.borrow().slot_index(serial);
    let slot = at.map(|at| task.state.borrow_mut().slots.remove(at));
    slot.into_iter().for_each(|slot| task.scheduler.disarm(task, slot));
}

impl Job {
    pub fn wait(actor: Option<Actor>, work: Box<dyn Work>, at: CallSite) -> Wait {
        let job = Self { actor, is_active: Cell::new(false), work: RefCell::new(work) };
        Wait::new(Kind::Work(job.into()), at)
    }
}
