//! One client's requests on their way to being answered. No I/O.

use std::collections::VecDeque;

use serde_json::Value;
use sideline_api::runtime::output;

use super::message::{Action, Call, Fault, Message, response};
use crate::Console;
use crate::reply::{Pending, Reply, Request};

/// A call's id, which a notification lacks, and its reply.
type Awaited = (Option<Value>, Pending);

/// One message.
#[derive(Default)]
struct Exchange {
    not_started: VecDeque<Call>,
    running: Option<Awaited>,
    drafts: Vec<Awaited>,
    responses: Vec<Value>,
    is_batch: bool,
}

#[derive(Default)]
pub struct Session {
    in_order: VecDeque<Exchange>,
    /// Only their drafts are left, which hold up nothing else.
    finishing: Vec<Exchange>,
}

impl Session {
    pub fn receive(&mut self, Message { calls, is_batch }: Message) {
        self.in_order.push_back(Exchange {
            not_started: calls.into(),
            is_batch,
            ..Exchange::default()
        });
    }

    pub fn is_idle(&self) -> bool {
        self.in_order.is_empty() && self.finishing.is_empty()
    }

    /// Does what can be done without waiting, until there is something to send.
    pub fn next_response<State: 'static>(
        &mut self,
        console: &mut Console<State>,
        state: &mut State,
        frame: &mut impl FnMut(&mut Console<State>, &mut State),
    ) -> Option<Value> {
        loop {
            if let Some(done) = self.finishing.iter_mut().position(Exchange::collect_drafts) {
                match self.finishing.remove(done).into_message() {
                    Some(message) => return Some(message),
                    None => continue,
                }
            }
            self.in_order.front_mut()?.run_calls(console, state, frame)?;
            self.finishing.extend(self.in_order.pop_front());
        }
    }
}

impl Exchange {
    /// `None` while a line is being built.
    fn run_calls<State: 'static>(
        &mut self,
        console: &mut Console<State>,
        state: &mut State,
        frame: &mut impl FnMut(&mut Console<State>, &mut State),
    ) -> Option<()> {
        loop {
            console.poll(state);
            // Plugins are loaded before the first reply.
            if console.prompt.reloader.is_starting() {
                return None;
            }
            if let Some((id, pending)) = &mut self.running {
                let (mut reply, id) = (pending.try_take()?, id.take());
                reply.output.append(&mut output::take());
                self.running = None;
                self.answer(id, Ok(reply));
            }
            let Some(Call { id, action }) = self.not_started.pop_front() else { return Some(()) };
            match action {
                Ok(Action::Console(draft @ Request::Draft(_))) => {
                    self.drafts.push((id, console.submit(draft)))
                }
                Ok(Action::Console(request)) => self.running = Some((id, console.submit(request))),
                Ok(Action::Step { frames }) => {
                    (0..frames).for_each(|_| frame(console, state));
                    self.answer(id, Ok(Reply { output: output::take(), ..Reply::default() }));
                }
                Err(fault) => self.answer(id, Err(fault)),
            }
        }
    }

    /// Tells whether all are answered.
    fn collect_drafts(&mut self) -> bool {
        for (id, pending) in std::mem::take(&mut self.drafts) {
            match pending.try_take() {
                Some(reply) => self.answer(id, Ok(Reply { output: output::take(), ..reply })),
                None => self.drafts.push((id, pending)),
            }
        }
        self.drafts.is_empty()
    }

    fn answer(&mut self, id: Option<Value>, outcome: Result<Reply, Fault>) {
        match id {
            Some(id) => self.responses.push(response(id, outcome)),
            // What a notification printed goes out with the next response.
            None => {
                for piece in outcome.into_iter().flat_map(|reply| reply.output) {
                    output::write(piece.kind, format_args!("{}", piece.text));
                }
            }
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
