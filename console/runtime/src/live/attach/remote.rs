//! The front end's side of a connection to a running game.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;

use serde::Deserialize;
use serde_json::{Value, json};
use sideline_api::runtime::output::Output;
use sideline_common::system;
use sideline_common::text::limits::check_size;

use super::{AttachError, RunningGame};
use crate::live::protocol::{Standing, read_detailed};
use crate::types::endpoint::Endpoint;
use crate::types::freshness::Freshness;
use crate::types::interrupter::Interrupter;
use crate::types::pin::Pin;
use crate::types::playback::Playback;
use crate::types::reply::{Pending, Reply, Request, Status};

enum Awaited {
    Reply(Sender<Reply>),
    /// A draft or a completion. Front ends do not look for output in those replies, so it is moved
    /// to `Remote::output`.
    Aside(Sender<Reply>),
    /// A request whose reply is turned into output.
    Run,
    Poll,
}

/// A connection to the console of another process. None of its methods blocks, so a game that hangs
/// does not hang the front end.
pub struct Remote {
    address: PathBuf,
    requests: Sender<Value>,
    responses: Receiver<Value>,
    awaited: HashMap<u64, Awaited>,
    last_id: u64,
    standing: Standing,
    output: Vec<Output>,
    has_ended: bool,
    /// The reason that the game gave for closing the connection.
    refusal: Option<String>,
}

impl Remote {
    /// Connects to a game. `wake` is called, on another thread, whenever [`receive`](Self::receive)
    /// has something to do.
    pub fn connect(
        game: &RunningGame,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, AttachError> {
        let unreachable = |cause| AttachError::Unreachable {
            name: game.name.clone(),
            process: game.process,
            cause,
        };
        Self::at(&game.address, wake).map_err(unreachable)
    }

    /// Connects to a game that is not listed.
    #[doc(hidden)]
    pub fn at(address: &Path, wake: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let for_writer = Arc::new(system::connect(address)?);
        let for_reader = for_writer.clone();
        let ((requests, to_send), (receive, responses)) =
            (mpsc::channel::<Value>(), mpsc::channel());
        thread::spawn(move || {
            let send = |request| (&*for_writer).write_all(format!("{request}\n").as_bytes());
            if to_send.into_iter().try_for_each(send).is_ok() {
                system::hang_up(&for_writer);
            }
        });
        thread::spawn(move || {
            for row in BufReader::new(&*for_reader).lines().map_while(Result::ok) {
                let _ = receive.send(serde_json::from_str(&row).unwrap_or_default());
                wake();
            }
            drop(receive);
            wake();
        });
        let (awaited, last_id, standing, output, has_ended, refusal) = Default::default();
        Ok(Self {
            address: address.into(),
            requests,
            responses,
            awaited,
            last_id,
            standing,
            output,
            has_ended,
            refusal,
        })
    }

    /// Asks the game for its output, pins and key binds, and the first time also for its history.
    /// Does nothing while an earlier poll is unanswered.
    pub fn poll(&mut self) {
        if !self.awaited.values().any(|awaited| matches!(awaited, Awaited::Poll)) {
            self.call("poll", json!({ "history": !self.has_history() }), Awaited::Poll);
        }
    }

    /// Returns whether the history has arrived, which means that the game has answered a poll.
    pub fn has_history(&self) -> bool {
        self.standing.history.is_some()
    }

    /// Returns what the game has answered to the last poll.
    #[doc(hidden)]
    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// Processes what the game has sent, without blocking. An error means that the connection has
    /// ended, and says why.
    pub fn receive(&mut self) -> Result<(), AttachError> {
        while !self.has_ended && self.refusal.is_none() {
            match self.responses.try_recv() {
                Ok(response) => self.take(&response),
                Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) => self.has_ended = true,
            }
        }
        let ending = self.refusal.clone().map_or(AttachError::GameEnded, AttachError::Refused);
        for awaited in std::mem::take(&mut self.awaited).into_values() {
            self.answer(awaited, Reply::failed(Status::Refused, &ending));
        }
        self.standing.pins.clear();
        Err(ending)
    }

    fn take(&mut self, response: &Value) {
        let (result, error) = (&response["result"], response["error"]["message"].as_str());
        let Some(awaited) = response["id"].as_u64().and_then(|id| self.awaited.remove(&id)) else {
            self.refusal = error.map(str::to_owned);
            return;
        };
        if let Ok(mut now) = Standing::deserialize(result) {
            now.history = now.history.or(self.standing.history.take());
            self.standing = now;
        }
        let unknown = "the game has a newer Sideline than this command; install that version";
        let reply = read_detailed(result);
        self.answer(
            awaited,
            reply.unwrap_or_else(|_| Reply::failed(Status::Refused, error.unwrap_or(unknown))),
        );
    }

    fn answer(&mut self, awaited: Awaited, mut reply: Reply) {
        match awaited {
            Awaited::Reply(reply_to) => _ = reply_to.send(reply),
            Awaited::Aside(reply_to) => {
                self.output.append(&mut reply.output);
                let _ = reply_to.send(reply);
            }
            Awaited::Run => self.output.extend(reply.as_output()),
            Awaited::Poll => self.output.append(&mut reply.output),
        }
    }

    fn call(&mut self, method: &str, mut params: Value, awaited: Awaited) {
        // The size is checked here, because the game cannot read the id of an oversized message,
        // and so could not say which request it refuses.
        if let Err(refusal) = check_size(params["source"].as_str().unwrap_or_default()) {
            return self.answer(awaited, Reply::failed(Status::Refused, refusal.reason));
        }
        (self.last_id, params["detail"]) = (self.last_id + 1, true.into());
        self.awaited.insert(self.last_id, awaited);
        let request =
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        let _ = self.requests.send(request);
    }
}

impl std::fmt::Debug for Remote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Remote").field("address", &self.address).finish_non_exhaustive()
    }
}

impl Endpoint for Remote {
    fn submit(&mut self, request: Request) -> Pending {
        let (reply_to, reply) = mpsc::channel();
        let (method, source) = match request {
            Request::Eval(source) => ("eval", source),
            Request::Draft(source) => ("draft", source),
            Request::Complete(source) => ("complete", source),
            Request::Reload => ("reload", String::new()),
            Request::Inspect(query) => {
                self.call("inspect", json!(query), Awaited::Aside(reply_to));
                return Pending(reply);
            }
        };
        let params = json!({ "cursor": source.chars().count(), "source": source });
        let awaited =
            if matches!(method, "draft" | "complete") { Awaited::Aside } else { Awaited::Reply };
        self.call(method, params, awaited(reply_to));
        Pending(reply)
    }

    fn run(&mut self, line: &str) {
        self.call("eval", json!({ "source": line }), Awaited::Run);
    }

    fn take_output(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.output)
    }

    fn history(&self) -> &[String] {
        self.standing.history.as_deref().unwrap_or_default()
    }

    fn remember(&mut self, line: &str) {
        self.call("remember", json!({ "source": line }), Awaited::Run);
        if let Some(lines) = &mut self.standing.history
            && lines.last().is_none_or(|last| last != line)
            && !line.trim().is_empty()
        {
            lines.push(line.to_owned());
        }
    }

    fn bound_to(&self, key: &str) -> Option<&str> {
        self.standing.binds.get(key).map(String::as_str)
    }

    fn pins(&self) -> &[Pin] {
        &self.standing.pins
    }

    fn playback(&self) -> Option<Playback> {
        self.standing.playback
    }

    fn freshness(&self) -> Option<Freshness> {
        self.standing.freshness
    }

    /// The interrupt goes over a new connection, because a game that hangs stops reading from a
    /// connection that has a backlog.
    fn interrupter(&self) -> Interrupter {
        let address = self.address.clone();
        Interrupter::new(move || {
            let (address, request) =
                (address.clone(), json!({ "jsonrpc": "2.0", "method": "interrupt" }));
            // If that fails, the game has ended, which the first connection reports.
            thread::spawn(move || {
                (&system::connect(&address)?).write_all(format!("{request}\n").as_bytes())
            });
        })
    }
}
