//! The game's side of one client's connection. Two threads do the blocking I/O. Every queue is
//! bounded, so if a client stops reading responses, the game stops reading its requests.

use std::io::{self, BufReader, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError, TrySendError};
use std::thread;

use serde_json::Value;
use sideline_common::messages::ClientId;
use sideline_common::system::{self, Stream};

use crate::live::link::Waker;
use crate::live::protocol::{Host, Message, RequestQueue, next_message};
use crate::types::interrupter::Interrupter;

/// The size limit of a message. A line of the maximum length fits, even if every character is
/// escaped.
const MOST_MEBIBYTES: u64 = 8;

/// The number of messages that each queue can hold.
const BACKLOG: usize = 8;

pub struct Client {
    pub id: ClientId,
    requests: RequestQueue,
    /// `None` once the client's input has ended.
    messages: Option<Receiver<Message>>,
    responses: SyncSender<Value>,
    unsent: Option<Value>,
}

impl Client {
    /// Starts the connection's two threads. They hold `seat` until both have ended, which is how
    /// the server counts its clients.
    pub fn start(
        id: ClientId,
        stream: Stream,
        seat: Arc<()>,
        waker: &Waker,
        interrupter: Interrupter,
    ) -> io::Result<Self> {
        let (receive, messages) = mpsc::sync_channel(BACKLOG);
        let (responses, to_send) = mpsc::sync_channel::<Value>(BACKLOG);
        let for_writer = Arc::new((stream, waker.clone(), seat));
        let for_reader = for_writer.clone();
        thread::Builder::new().name("sideline-send".into()).spawn(move || {
            let (mut stream, waker) = (&for_writer.0, &for_writer.1);
            for response in to_send {
                if stream.write_all(format!("{response}\n").as_bytes()).is_err() {
                    break;
                }
                waker.wake();
            }
            system::hang_up(stream);
            waker.wake();
        })?;
        thread::Builder::new().name("sideline-receive".into()).spawn(move || {
            let (mut input, waker) = (BufReader::new(&for_reader.0), &for_reader.1);
            while next_message(&mut input, MOST_MEBIBYTES, &interrupter)
                .is_some_and(|one| receive.send(one).is_ok())
            {
                waker.wake();
            }
            drop(receive);
            waker.wake();
        })?;
        Ok(Self {
            id,
            requests: RequestQueue::interactive(),
            messages: Some(messages),
            responses,
            unsent: None,
        })
    }

    /// Answers what can be answered without blocking. Returns false once the client is finished and
    /// can be dropped.
    pub fn serve(&mut self, host: &mut dyn Host) -> bool {
        loop {
            let has_received = self.receive();
            let Some(response) = self.unsent.take().or_else(|| self.requests.next_response(host))
            else {
                match has_received || self.receive() {
                    true => continue,
                    false => return self.messages.is_some() || self.requests.backlog() > 0,
                }
            };
            match self.responses.try_send(response) {
                Ok(()) => {}
                Err(TrySendError::Disconnected(_)) => return false,
                Err(TrySendError::Full(response)) => {
                    self.unsent = Some(response);
                    return true;
                }
            }
        }
    }

    fn receive(&mut self) -> bool {
        let Some(messages) = self.messages.as_ref().filter(|_| self.requests.backlog() < BACKLOG)
        else {
            return false;
        };
        match messages.try_recv() {
            Ok(message) => self.requests.receive(message),
            Err(TryRecvError::Disconnected) => self.messages = None,
            Err(TryRecvError::Empty) => return false,
        }
        true
    }
}
