//! Accepts clients, on a thread of its own.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use sideline_api::runtime::output::Tap;
use sideline_common::system::{self, Listener, Transport};

use super::client::Client;
use super::directory::{self, Card, Listing, RunningGame};
use crate::live::link::Waker;
use crate::live::protocol::{Caller, Fault};
use crate::types::interrupter::Interrupter;

const MOST_CLIENTS: usize = 32;

pub struct Server {
    clients: Vec<(Client, Tap)>,
    /// Only `None` while the server is being dropped.
    arrivals: Option<Receiver<(Client, Tap)>>,
    listing: Listing,
}

impl Server {
    /// Starts a server that `sideline games` lists.
    pub fn start(card: Card, waker: Waker, interrupter: Interrupter) -> io::Result<Self> {
        Self::on(directory::list(Some(card), Transport::Native)?, waker, interrupter)
    }

    pub fn unlisted(
        transport: Transport,
        waker: Waker,
        interrupter: Interrupter,
    ) -> io::Result<Self> {
        Self::on(directory::list(None, transport)?, waker, interrupter)
    }

    fn on(
        (listener, listing): (Listener, Listing),
        waker: Waker,
        interrupter: Interrupter,
    ) -> io::Result<Self> {
        let (arrive, arrivals) = mpsc::channel();
        let thread = thread::Builder::new().name("sideline-listen".into());
        thread.spawn(move || accept(&listener, &arrive, &waker, &interrupter))?;
        Ok(Self { clients: Vec::new(), arrivals: Some(arrivals), listing })
    }

    /// Returns the game as it is listed.
    pub fn listed(&self) -> Option<&RunningGame> {
        self.listing.game.as_ref().map(|(game, _)| game)
    }

    pub fn address(&self) -> &Path {
        &self.listing.address
    }

    /// Returns the connected clients, each with its own copy of the console's output.
    pub fn clients(&mut self) -> &mut Vec<(Client, Tap)> {
        self.clients.extend(self.arrivals.iter().flat_map(Receiver::try_iter));
        &mut self.clients
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The accepting thread exits when it cannot hand a client over, so close the channel and
        // connect once more.
        self.arrivals = None;
        let _ = system::connect(&self.listing.address);
    }
}

fn accept(
    listener: &Listener,
    arrive: &Sender<(Client, Tap)>,
    waker: &Waker,
    interrupter: &Interrupter,
) {
    let seat = Arc::new(());
    // The id 0 belongs to the game's own front end.
    for id in 1.. {
        let Ok(stream) = listener.accept() else {
            // The game may have run out of file descriptors temporarily.
            thread::sleep(Duration::from_millis(100));
            continue;
        };
        if Arc::strong_count(&seat) > MOST_CLIENTS {
            let reason = format!("{MOST_CLIENTS} clients are attached already; close one");
            let _ = writeln!(&stream, "{}", Caller::UNKNOWN.error(Fault::busy(&reason)));
        } else if let Ok(client) =
            Client::start(id, stream, seat.clone(), waker, interrupter.clone())
        {
            if arrive.send((client, Tap::open())).is_err() {
                return;
            }
            waker.wake();
        }
    }
}
