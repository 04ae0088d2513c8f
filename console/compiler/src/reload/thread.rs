//! Runs the thread that reads and builds scripts and plugins.

use std::collections::{BTreeSet, VecDeque};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use notify::RecommendedWatcher;
use sideline_common::messages::{GameEnd, ToGame};

use super::scan::Scanner;
use super::watch::{Change, Places};
use super::{Batch, Cause, Order};
use crate::game::GameInfo;
use crate::system::Cores;
use crate::system::STACK_SIZE;
use crate::system::locked;

/// How long to wait before a build starts, since one save is several consecutive system calls. A
/// later change cancels the build.
const QUIET: Duration = Duration::from_millis(3);

/// How long a file may be missing or half written in the middle of a save.
const GRACE: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Inbox {
    causes: VecDeque<Cause>,
    /// The most significant change since the last scan began.
    change: Option<Change>,
    /// The watcher's errors that have been reported. Each is reported once.
    reported: BTreeSet<String>,
    /// The game after an edit of its own code, which the next scan builds for.
    edited: Option<Arc<GameInfo>>,
    is_watching: bool,
    is_closing: bool,
}

struct Shared {
    runtime: Arc<dyn GameEnd>,
    inbox: Mutex<Inbox>,
    filled: Condvar,
}

impl Shared {
    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        locked(&self.inbox)
    }

    fn post(&self, put: impl FnOnce(&mut Inbox)) {
        put(&mut self.inbox());
        self.filled.notify_one();
    }

    fn hear(&self, heard: notify::Result<Change>) {
        self.post(|inbox| match heard {
            Ok(change) => inbox.change = inbox.change.max(Some(change)),
            Err(error) if inbox.reported.insert(error.to_string()) => {
                let warning = format!("Saves may go unnoticed ({error}); `:reload` still works.");
                self.runtime.send(ToGame::Warn(warning));
            }
            Err(_) => {}
        });
    }

    fn is_stale(&self) -> bool {
        self.inbox().is_stale()
    }
}

impl Inbox {
    fn is_idle(&self) -> bool {
        self.causes.is_empty() && self.change.is_none() && !self.is_closing
    }

    fn is_stale(&self) -> bool {
        self.is_closing || self.change >= Some(Change::Source)
    }
}

pub struct Thread {
    handle: Option<JoinHandle<()>>,
    shared: Arc<Shared>,
    cores: Cores,
}

impl Thread {
    pub fn start(game: Arc<GameInfo>, runtime: Arc<dyn GameEnd>) -> Option<Self> {
        let (inbox, filled) = Default::default();
        let shared = Arc::new(Shared { runtime: runtime.clone(), inbox, filled });
        let for_thread = shared.clone();
        let handle = thread::Builder::new().name("sideline-reload".into()).stack_size(STACK_SIZE);
        let handle = handle.spawn(move || {
            let scanner = Scanner::new(game, runtime);
            Work { scanner, shared: for_thread, watched: None, watcher: None }.run();
        });
        Some(Self { handle: Some(handle.ok()?), shared, cores: Cores::new() })
    }

    pub fn send(&self, cause: Cause) {
        self.shared.post(|inbox| inbox.causes.push_back(cause));
    }

    pub fn follow_edit(&self, game: Arc<GameInfo>) {
        self.shared.post(|inbox| {
            inbox.edited = Some(game);
            inbox.change = inbox.change.max(inbox.is_watching.then_some(Change::Source));
        });
    }

    pub fn avoid(&self, core: usize) {
        self.handle.iter().for_each(|handle| self.cores.avoid(core, handle));
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.shared.post(|inbox| inbox.is_closing = true);
        let _ = self.handle.take().map(JoinHandle::join);
    }
}

struct Work {
    scanner: Scanner,
    shared: Arc<Shared>,
    /// The places being watched, or `None` if the game does not watch its files.
    watched: Option<Places>,
    watcher: Option<RecommendedWatcher>,
}

impl Work {
    fn run(mut self) {
        while let Some(cause) = self.next_cause() {
            let batch = panic::catch_unwind(AssertUnwindSafe(|| self.answer(&cause)));
            let bug =
                || Some(Err("reloading met a bug in the console; nothing was swapped".into()));
            let Some(batch) = batch.unwrap_or_else(|_| bug()) else { return };
            self.shared.runtime.send(ToGame::Scanned(cause, batch));
            let has_work = &mut || !self.shared.inbox().is_idle();
            while let Some(cause) = self.scanner.optimise(has_work) {
                self.shared.runtime.send(ToGame::Scanned(cause, Ok(Batch::default())));
            }
            self.scanner.get_ready(&mut || self.shared.inbox().is_closing);
        }
    }

    fn next_cause(&self) -> Option<Cause> {
        let mut inbox = self
            .shared
            .filled
            .wait_while(self.shared.inbox(), |inbox| inbox.is_idle())
            .unwrap_or_else(PoisonError::into_inner);
        (!inbox.is_closing).then(|| inbox.causes.pop_front().unwrap_or(Cause::Saved))
    }

    /// Does the work that `cause` calls for. Returns `None` if the game is ending.
    fn answer(&mut self, cause: &Cause) -> Option<Result<Batch, String>> {
        let mut remarks = Vec::new();
        match cause {
            Cause::Start { watches: true } => {
                (self.watched, self.shared.inbox().is_watching) = (Some(Places::default()), true);
            }
            Cause::Asked(Order::New { is_plugin, name }) => {
                match self.scanner.create(*is_plugin, name) {
                    Ok(remark) => remarks.push(remark),
                    Err(reason) => return Some(Err(reason)),
                }
            }
            _ => {}
        }
        let (started, known) = (Instant::now(), self.scanner.names_that_build());
        loop {
            if self.watcher.is_some() {
                thread::sleep(QUIET);
            }
            let (change, edited, is_closing) = {
                let mut inbox = self.shared.inbox();
                (inbox.change.take(), inbox.edited.take(), inbox.is_closing)
            };
            if is_closing {
                return None;
            }
            if let Some(game) = edited {
                self.scanner = Scanner::new(game, self.shared.runtime.clone());
            }
            self.watch(change == Some(Change::Folder));
            let Some(mut batch) = self.scanner.scan(cause, &mut || self.shared.is_stale()) else {
                continue;
            };
            let has_lost = !known.is_subset(&self.scanner.names_that_build());
            if matches!(cause, Cause::Saved) && has_lost && self.changes_within(GRACE) {
                continue;
            }
            batch.remarks.append(&mut remarks);
            batch.warnings = self.scanner.take_warnings();
            return Some(Ok(Batch { elapsed: started.elapsed(), ..batch }));
        }
    }

    fn changes_within(&self, time: Duration) -> bool {
        let waited = self
            .shared
            .filled
            .wait_timeout_while(self.shared.inbox(), time, |inbox| !inbox.is_stale());
        waited.unwrap_or_else(PoisonError::into_inner).0.is_stale()
    }

    /// Sets the watcher up anew if a folder was replaced, or if there are other places to watch.
    fn watch(&mut self, mut is_replaced: bool) {
        // A place may change while the watcher is set up, so it is looked at once more afterwards.
        while let Some(watched) = &mut self.watched {
            let places = Places::find(&self.scanner.folders());
            if !std::mem::take(&mut is_replaced) && places == *watched {
                return;
            }
            let shared = self.shared.clone();
            self.watcher = places.watch(move |heard| shared.hear(heard)).or(self.watcher.take());
            *watched = places;
        }
    }
}
