//! Passes requests to the game, and its replies and output back.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use sideline::attach::AttachError;
use sideline::{Endpoint, Output, Pending, Playback, Reply, Request, Status};
use sideline_api::runtime::output::{self, OutputKind};
use sideline_runtime::live::relay::{self, Standing};

use super::Relay;

/// How long the last replies of a game that has ended may take to be read.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// After this long without a word from the game, a user who is waiting is told why.
const LONG_SILENCE: Duration = Duration::from_secs(3);

/// How long an interrupted line may go unanswered before the console gives up on it.
const INTERRUPT_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Requests {
    /// The requests that no game has been sent yet, and the lines that its history lacks.
    waiting: VecDeque<(Request, Sender<Reply>)>,
    unremembered: Vec<String>,
    forwarded: Vec<Forwarded>,
    /// These are answered when the new game has reached a frame point.
    relaunches: Vec<Sender<Reply>>,
    /// When a line was entered, if the game has sent nothing since.
    silent_since: Option<Instant>,
}

struct Forwarded {
    pending: Pending,
    reply_to: Sender<Reply>,
    /// When the console gives up on it. It is `None` until the user interrupts.
    deadline: Option<Instant>,
}

impl Requests {
    pub fn forward(&mut self, request: Request, reply_to: Sender<Reply>) {
        self.waiting.push_back((request, reply_to));
    }

    pub fn note_word_from_game(&mut self) {
        self.silent_since = None;
        // It may have been the game's last word before it hung, so the wait starts again.
        for deadline in self.forwarded.iter_mut().filter_map(|it| it.deadline.as_mut()) {
            *deadline = Instant::now() + INTERRUPT_PATIENCE;
        }
    }

    /// A relaunch that is still building goes on, since the build cannot be taken back.
    pub fn interrupt(&mut self, is_building: bool) {
        let reason = "it was interrupted before it ran";
        fail(self.waiting.drain(..).map(|(_, reply_to)| reply_to), Status::Interrupted, reason);
        if !is_building {
            fail(self.relaunches.drain(..), Status::Interrupted, reason);
        }
        for request in &mut self.forwarded {
            request.deadline.get_or_insert(Instant::now() + INTERRUPT_PATIENCE);
        }
    }

    /// Returns how much longer an interrupted line is waited for.
    pub fn patience(&self) -> Option<Duration> {
        let first = self.forwarded.iter().filter_map(|it| it.deadline).min()?;
        Some(first.saturating_duration_since(Instant::now()))
    }

    fn fail_overdue(&mut self, now: Instant) {
        let overdue = self.forwarded.extract_if(.., |it| it.deadline.is_some_and(|at| at <= now));
        let reason = "the game does not answer, and may yet run this; `:relaunch` starts it anew";
        fail(overdue.map(|it| it.reply_to), Status::Interrupted, reason);
    }

    /// Returns whether there were any.
    pub fn fail_forwarded(&mut self, status: Status, reason: &str) -> bool {
        fail(self.forwarded.drain(..).map(|it| it.reply_to), status, reason)
    }

    pub fn fail_waiting(&mut self, status: Status, reason: &str) -> bool {
        let waiting = self.waiting.drain(..).map(|(_, reply_to)| reply_to);
        fail(waiting.chain(self.relaunches.drain(..)), status, reason)
    }

    pub fn fail_relaunch(&mut self, status: Status, reason: &str) {
        if !fail(self.relaunches.drain(..), status, reason) {
            output::write_line(OutputKind::Error, format_args!("{reason}"));
        }
    }
}

pub fn fail(askers: impl Iterator<Item = Sender<Reply>>, status: Status, reason: &str) -> bool {
    let mut reply = Reply::default();
    (reply.status, reply.message) = (status, Some(reason.into()));
    let askers = Vec::from_iter(askers);
    askers.iter().for_each(|reply_to| _ = reply_to.send(reply.clone()));
    !askers.is_empty()
}

impl Relay {
    pub(super) fn submit(&mut self, request: Request) -> Pending {
        let (reply_to, pending) = relay::pending();
        let command = match &request {
            Request::Eval(source) => relay::split_command(source),
            _ => None,
        };
        match command {
            Some(("relaunch", "")) => {
                self.requests.relaunches.push(reply_to);
                self.begin_relaunch();
            }
            Some(("at", probe)) if !probe.is_empty() => {
                self.ask_for_edit(request.clone(), Some(probe), reply_to);
            }
            _ if request == Request::Reload || command == Some(("reload", "")) => {
                self.ask_for_edit(request, None, reply_to);
            }
            _ => {
                if matches!(request, Request::Eval(_)) && !self.is_building {
                    self.requests.silent_since.get_or_insert_with(Instant::now);
                }
                self.requests.forward(request, reply_to);
            }
        }
        self.exchange();
        pending
    }

    pub(super) fn remember(&mut self, line: &str) {
        self.requests.unremembered.push(line.into());
        self.standing.history.iter_mut().for_each(|history| history.push(line.into()));
        self.exchange();
    }

    /// Returns what the game has last reported, and asks it for more.
    pub(super) fn poll(&mut self, wants_history: bool) -> Standing {
        self.remote.iter_mut().for_each(|remote| remote.poll());
        if self.requests.silent_since.take_if(|since| since.elapsed() > LONG_SILENCE).is_some()
            && self.process.is_some()
        {
            self.notice(crate::attach::WHY_SILENT);
        }
        let playback = match (&self.remote, &self.process) {
            _ if self.is_building => Playback::Starting,
            (Some(_), _) => self.standing.playback.unwrap_or(Playback::Starting),
            (None, Some(_)) => Playback::Starting,
            (None, None) => Playback::Ended,
        };
        let Standing { pins, binds, history, .. } = &self.standing;
        let history = history.as_ref().filter(|_| wants_history).cloned();
        let (playback, freshness) = (Some(playback), self.edits.freshness());
        Standing {
            pins: pins.clone(),
            binds: binds.clone(),
            history,
            playback,
            freshness,
            constants: Vec::new(),
        }
    }

    /// Sends what can be sent, and takes what has come.
    pub(super) fn exchange(&mut self) {
        self.requests.fail_overdue(Instant::now());
        if self.process.is_none() && !self.is_building {
            self.requests.fail_waiting(Status::Error, &self.ending);
            self.edits.fail_askers(Status::Error, &self.ending);
        }
        let received = self.receive();
        self.start_edit();
        if received.is_err() {
            return;
        }
        let (Some(remote), requests) = (&mut self.remote, &mut self.requests) else { return };
        requests.unremembered.drain(..).for_each(|line| remote.remember(&line));
        if !self.is_building && remote.has_history() {
            requests.relaunches.drain(..).for_each(|reply_to| _ = reply_to.send(Reply::default()));
        }
        // What is entered after `:relaunch` is meant for the new game.
        if !self.is_building {
            let sent = requests.waiting.drain(..).map(|(request, reply_to)| Forwarded {
                pending: remote.submit(request),
                reply_to,
                deadline: None,
            });
            requests.forwarded.extend(sent);
        }
    }

    pub(super) fn receive_last_replies(&mut self) {
        let began = Instant::now();
        while self.remote.is_some() && self.receive().is_ok() && began.elapsed() < LAST_WORDS {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn receive(&mut self) -> Result<(), AttachError> {
        let Some(remote) = &mut self.remote else { return Ok(()) };
        let received = remote.receive();
        if received.is_ok() && remote.has_history() {
            let Standing { pins, binds, playback, .. } = remote.standing();
            (self.standing.pins, self.standing.binds) = (pins.clone(), binds.clone());
            self.standing.playback = *playback;
            self.standing.history.get_or_insert_with(|| remote.history().to_vec());
        }
        show(remote.take_output());
        let lost = received.as_ref().err().map(ToString::to_string);
        let (has_tuned, mut tuners) =
            (self.edits.has_other_constants(remote.standing()), Vec::new());
        self.requests.forwarded.retain(|Forwarded { pending, reply_to, .. }| {
            // A request that the game took with it is answered once the cause is known.
            let reply = pending.try_take().filter(|reply| lost.is_none() || reply.message != lost);
            let Some(mut reply) = reply else { return true };
            // What the game itself has printed meanwhile belongs to this reply.
            self.process.iter().for_each(|process| process.drain_output());
            show(std::mem::take(&mut reply.output));
            match has_tuned
                && reply.status == Status::Ok
                && reply.listing.is_none()
                && reply.value.is_none()
                && reply.items.is_none()
            {
                true => tuners.push(reply_to.clone()),
                false => _ = reply_to.send(reply),
            }
            false
        });
        self.tune_constants(tuners);
        received
    }
}

/// Adds the game's output to this process's, of which each client has a copy.
pub fn show(pieces: Vec<Output>) {
    pieces.iter().for_each(|piece| output::write(piece.kind, format_args!("{}", piece.text)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_word_from_the_game_does_not_cancel_an_interrupt() {
        let mut requests = Requests::default();
        let forward = |requests: &mut Requests| {
            let ((_, pending), (reply_to, asker)) = (relay::pending(), relay::pending());
            requests.forwarded.push(Forwarded { pending, reply_to, deadline: None });
            asker
        };
        let interrupted = forward(&mut requests);
        requests.interrupt(false);
        let later = forward(&mut requests);
        requests.note_word_from_game();
        requests.fail_overdue(Instant::now() + INTERRUPT_PATIENCE);
        assert_eq!(interrupted.try_take().unwrap().status, Status::Interrupted);
        assert!(later.try_take().is_none() && requests.patience().is_none());
    }
}
