//! Queues one client's requests and produces their responses, without doing any I/O.

use std::collections::VecDeque;

use serde_json::Value;
use sideline_api::runtime::output::Output;

use super::detail::Standing;
use super::message::{Action, Call, Caller, Fault, Message};
use crate::types::reply::{Pending, Reply, Request};

/// The console, as one client's queue sees it.
pub trait Host {
    /// Returns false if the next request must wait.
    fn may_begin(&mut self) -> bool;
    fn submit(&mut self, request: Request) -> Pending;
    /// Lets the console answer the submitted requests that are ready.
    fn settle(&mut self);
    /// Lets frames pass. Returns the reply to wait for, unless they have passed already.
    fn step(&mut self, frames: u32) -> Result<Option<Pending>, Fault>;
    fn take_output(&mut self) -> Vec<Output>;
    fn standing(&mut self, wants_history: bool) -> Standing;
    fn remember(&mut self, line: &str);
    /// Adapts the field `output` of a result.
    fn make_plain(&self, _output: &mut String) {}
    /// Returns true if every result is to have what that of `poll` has.
    fn is_always_polled(&self) -> bool {
        false
    }
}

/// The caller, which is `None` for a notification, and the pending reply.
type Awaited = (Option<Caller>, Pending);

/// The progress of one message, which may be a batch.
#[derive(Default)]
struct Exchange {
    not_started: VecDeque<Call>,
    running: Option<Awaited>,
    /// Drafts and completions. They change nothing, so later calls do not wait for them.
    aside: Vec<Awaited>,
    responses: Vec<Value>,
    is_batch: bool,
}

#[derive(Default)]
pub struct RequestQueue {
    in_order: VecDeque<Exchange>,
    /// Polls bypass the other requests, so that watches keep updating while a line is built.
    polls: VecDeque<Exchange>,
    /// The messages that are waiting only for their `aside` calls.
    finishing: Vec<Exchange>,
    /// Whether completions also go to `aside`, for a user who keeps typing while one is looked up.
    completes_aside: bool,
}

impl RequestQueue {
    pub fn interactive() -> Self {
        Self { completes_aside: true, ..Self::default() }
    }

    pub fn receive(&mut self, Message { calls, is_batch }: Message) {
        let is_poll = matches!(
            calls[..],
            [Call { action: Ok(Action::Poll { .. } | Action::Console(Request::Inspect(_))), .. }]
        );
        let queue = if is_poll { &mut self.polls } else { &mut self.in_order };
        queue.push_back(Exchange { not_started: calls.into(), is_batch, ..Exchange::default() });
    }

    /// Returns how many messages have not been answered yet.
    pub fn backlog(&self) -> usize {
        self.in_order.len() + self.polls.len() + self.finishing.len()
    }

    /// Makes progress without blocking, and returns as soon as there is a response to send.
    pub fn next_response(&mut self, host: &mut dyn Host) -> Option<Value> {
        loop {
            if let Some(done) = self.finishing.iter_mut().position(|one| one.collect_aside(host)) {
                match self.finishing.remove(done).into_message() {
                    Some(message) => return Some(message),
                    None => continue,
                }
            }
            let finished = [&mut self.in_order, &mut self.polls].into_iter().find_map(|queue| {
                queue.pop_front_if(|first| first.run_calls(host, self.completes_aside).is_some())
            });
            self.finishing.push(finished?);
        }
    }
}

impl Exchange {
    /// Runs the calls in order. Returns `None` if one has to wait.
    fn run_calls(&mut self, host: &mut dyn Host, completes_aside: bool) -> Option<()> {
        loop {
            host.settle();
            if let Some((caller, pending)) = &mut self.running {
                let (reply, caller) = (pending.try_take()?, caller.take());
                self.running = None;
                self.answer(caller, reply, None, host);
            }
            if self.not_started.is_empty() {
                return Some(());
            }
            let Call { caller, action } = self.not_started.pop_front_if(|_| host.may_begin())?;
            let standing = match action {
                Ok(Action::Console(request)) => {
                    let is_aside = matches!(request, Request::Draft(_) | Request::Inspect(_))
                        || completes_aside && matches!(request, Request::Complete(_));
                    let awaited = (caller, host.submit(request));
                    if is_aside {
                        self.aside.push(awaited)
                    } else {
                        self.running = Some(awaited)
                    }
                    continue;
                }
                Ok(Action::Step { frames }) => match host.step(frames) {
                    Ok(Some(pending)) => {
                        self.running = Some((caller, pending));
                        continue;
                    }
                    passed => passed.map(|_| None),
                },
                Ok(Action::Poll { wants_history }) => Ok(Some(host.standing(wants_history))),
                Ok(Action::Remember(line)) => {
                    host.remember(&line);
                    Ok(None)
                }
                Ok(Action::Interrupt) => Ok(None),
                Err(fault) => Err(fault),
            };
            match standing {
                Ok(standing) => self.answer(caller, Reply::default(), standing, host),
                Err(fault) => self.responses.extend(caller.map(|caller| caller.error(fault))),
            }
        }
    }

    /// Collects the replies to the `aside` calls, and returns whether all of them have arrived.
    fn collect_aside(&mut self, host: &mut dyn Host) -> bool {
        for (caller, pending) in std::mem::take(&mut self.aside) {
            match pending.try_take() {
                Some(reply) => self.answer(caller, reply, None, host),
                None => self.aside.push((caller, pending)),
            }
        }
        self.aside.is_empty()
    }

    /// Adds a response, unless the call was a notification. A notification's output is left for the
    /// next response.
    fn answer(
        &mut self,
        caller: Option<Caller>,
        reply: Reply,
        standing: Option<Standing>,
        host: &mut dyn Host,
    ) {
        if let Some(caller) = caller {
            let reply = Reply { output: host.take_output(), ..reply };
            let standing =
                standing.or_else(|| host.is_always_polled().then(|| host.standing(false)));
            let mut response = caller.result(reply, standing);
            if let Value::String(output) = &mut response["result"]["output"] {
                host.make_plain(output);
            }
            self.responses.push(response);
        }
    }

    fn into_message(mut self) -> Option<Value> {
        if self.is_batch && !self.responses.is_empty() {
            Some(self.responses.into())
        } else {
            self.responses.pop()
        }
    }
}
