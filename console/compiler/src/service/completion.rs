//! Runs the thread that answers completions and `:doc`, and the one that reads ahead for it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use sideline_common::messages::GameEnd;
use sideline_common::messages::build_record::BuildRecord;
use sideline_common::messages::reply::{Reply, Status};

use super::worker::{Job, Mailbox, give_up, survive};
use crate::build::arrival::ReachedPoint;
use crate::build::caller::Caller;
use crate::complete::{Completer, DocIndex, LastReceiver, Runs, Rustdoc};
use crate::game::GameInfo;
use crate::system::{self, STACK_SIZE, locked};

/// How long reading ahead waits, so that the game's start and the first tools go first.
const BEFORE_READING: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum Wish {
    /// Completions for the end of the job's text.
    Completions,
    /// The docs of what the text names.
    Docs,
}

struct Shared {
    /// The game before its first frame point.
    game: Arc<GameInfo>,
    runtime: Arc<dyn GameEnd>,
    /// The builder of lines, and the one for rustdoc.
    builders: [Mailbox; 2],
    requests: Mutex<VecDeque<(Job, Wish)>>,
    filled: Condvar,
    is_closing: AtomicBool,
    index: Mutex<Option<(&'static BuildRecord, Arc<DocIndex>)>>,
}

/// Its threads are not waited for, since they own no tool and no folder.
pub struct Completion {
    shared: Arc<Shared>,
    has_thread: bool,
}

impl Completion {
    pub fn start(game: Arc<GameInfo>, runtime: Arc<dyn GameEnd>, builders: [Mailbox; 2]) -> Self {
        let (requests, filled, is_closing, index) = Default::default();
        let shared =
            Arc::new(Shared { game, runtime, builders, requests, filled, is_closing, index });
        let for_thread = shared.clone();
        Self { has_thread: spawn(move || for_thread.serve()), shared }
    }

    pub fn ask(&self, job: Job, wish: Wish) {
        if !self.has_thread {
            let reason = "the console's completing thread could not be started; restart the game";
            return (job.done)(Reply::failed(Status::Refused, reason).into());
        }
        let mut requests = locked(&self.shared.requests);
        let older = requests.iter().position(|older| replaces((&job, wish), (&older.0, older.1)));
        let older = older.and_then(|at| requests.remove(at));
        requests.push_back((job, wish));
        drop(requests);
        self.shared.filled.notify_one();
        older.into_iter().for_each(|(job, _)| give_up(job));
    }

    /// Reads the types that lines at the point are likely to use, at low priority. A request does not
    /// wait for that: it reads what it lacks by itself.
    /// `first` is called before that, once the game has had time to start.
    pub fn read_ahead(
        &self,
        point: Option<Arc<ReachedPoint>>,
        first: impl FnOnce() + Send + 'static,
    ) {
        let shared = self.shared.clone();
        spawn(move || {
            system::lower_own_priority();
            thread::sleep(BEFORE_READING);
            let Some(game) = shared.game_at(point).filter(|it| it.check().is_ok()) else { return };
            first();
            let index = shared.index_of(&game);
            // Once the game is edited, only this thread still has the index.
            let is_wanted =
                || !shared.is_closing.load(Ordering::Relaxed) && Arc::strong_count(&index) > 1;
            index.read_ahead(&game, is_wanted);
        });
    }
}

impl Drop for Completion {
    fn drop(&mut self) {
        let _requests = locked(&self.shared.requests);
        self.shared.is_closing.store(true, Ordering::Relaxed);
        self.shared.filled.notify_one();
    }
}

impl Shared {
    fn serve(&self) {
        let (mut runs, mut last_receiver) = (Runs::default(), LastReceiver::default());
        let is_closing = || self.is_closing.load(Ordering::Relaxed);
        loop {
            let requests =
                self.filled.wait_while(locked(&self.requests), |it| it.is_empty() && !is_closing());
            let next = requests.unwrap_or_else(PoisonError::into_inner).pop_front();
            let Some((job, wish)) = next.filter(|_| !is_closing()) else { return };
            let is_replaced = || {
                is_closing()
                    || locked(&self.requests).iter().any(|it| replaces((&it.0, it.1), (&job, wish)))
            };
            let posts = self.builders.each_ref().map(|mailbox| |call| mailbox.call(call));
            let [builder, for_rustdoc] =
                posts.each_ref().map(|post| Caller { post, point: job.point.clone() });
            let reply = survive(|| {
                let game = &*self.game_at(job.point.clone())?;
                let (runs, runtime, is_replaced) = (&mut runs, &*self.runtime, &is_replaced);
                let mut completer = Completer {
                    game,
                    docs: &self.index_of(game),
                    builder,
                    rustdoc: Rustdoc { runs, builder: for_rustdoc, runtime, is_replaced },
                    last_receiver: &mut last_receiver,
                    typed: job.typed.clone(),
                };
                if wish == Wish::Docs { completer.document() } else { completer.complete() }
            });
            match reply {
                Some(reply) => (job.done)(reply.into()),
                None => give_up(job),
            }
        }
    }

    fn game_at(&self, point: Option<Arc<ReachedPoint>>) -> Option<Arc<GameInfo>> {
        let Some(reached) = &point else { return Some(self.game.clone()) };
        reached.seen().or_else(|| {
            let post = &|call| self.builders[0].call(call);
            Caller { post, point: point.clone() }.call(|builder, _| Some(builder.game.clone()))
        })
    }

    /// The index is made outside the lock, which a thread of low priority must hold only briefly.
    fn index_of(&self, game: &GameInfo) -> Arc<DocIndex> {
        let known = locked(&self.index).clone();
        match known {
            Some((record, index)) if std::ptr::eq(record, game.record) => index,
            _ => {
                let fresh = Arc::new(DocIndex::of(game, known.as_ref().map(|(_, index)| &**index)));
                let mut slot = locked(&self.index);
                slot.take_if(|(record, _)| !std::ptr::eq(*record, game.record));
                slot.get_or_insert((game.record, fresh)).1.clone()
            }
        }
    }
}

/// A client only wants the completions for what it has typed last.
fn replaces(newer: (&Job, Wish), older: (&Job, Wish)) -> bool {
    newer.0.client == older.0.client && [newer.1, older.1] == [Wish::Completions; 2]
}

fn spawn(work: impl FnOnce() + Send + 'static) -> bool {
    thread::Builder::new()
        .name("sideline-complete".into())
        .stack_size(STACK_SIZE)
        .spawn(work)
        .is_ok()
}
