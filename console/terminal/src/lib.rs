//! The Sideline console as a prompt in a terminal, used by the `sideline` command and the demo.
//! This is not public API, and may change in any release.

mod editor;
mod print;
mod signal;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use rustyline::ExternalPrinter;
use sideline::{Endpoint, Interrupter, Pending, Reply, Request, Status};

pub use print::{print_output, print_reply};
pub use signal::CtrlC;

enum Event {
    /// The thread that reads input waits for the reply to this request.
    Request(Request, Sender<Reply>),
    Woken,
    EndOfInput(io::Result<()>),
}

/// Reads standard input on a thread of its own, and passes on what it reads.
pub struct Terminal {
    sender: Sender<Event>,
    events: Receiver<Event>,
    /// Prints output above the line that is being typed.
    printer: Option<Box<dyn ExternalPrinter>>,
    unanswered: Option<(Request, Pending, Sender<Reply>)>,
    ctrl_c: CtrlC,
    interrupter: Interrupter,
    is_typed: bool,
    has_failed: bool,
}

impl Default for Terminal {
    fn default() -> Self {
        let (sender, events) = mpsc::channel();
        Self {
            sender,
            events,
            printer: None,
            unanswered: None,
            ctrl_c: CtrlC::default(),
            interrupter: Interrupter::default(),
            is_typed: io::stdin().is_terminal(),
            has_failed: false,
        }
    }
}

impl Terminal {
    /// Returns a function that ends a [`wait`](Self::wait), and can be called from any thread.
    pub fn waker(&self) -> impl Fn() + Send + use<> {
        let sender = self.sender.clone();
        move || drop(sender.send(Event::Woken))
    }

    /// Makes Ctrl+C interrupt the running line. Call it once, before [`start`](Self::start).
    pub fn interrupt_on_ctrl_c(&mut self, interrupter: Interrupter) -> io::Result<()> {
        self.interrupter = interrupter.clone();
        self.ctrl_c.install(interrupter)
    }

    /// Shows the prompt.
    pub fn start(&mut self, history: &[String]) -> io::Result<()> {
        let (sender, interrupter) = (self.sender.clone(), self.interrupter.clone());
        let prompt = self.is_typed.then(|| editor::new(sender.clone(), history));
        let mut prompt = prompt.transpose().map_err(io::Error::other)?;
        let printer = prompt.as_mut().and_then(|prompt| prompt.create_external_printer().ok());
        self.printer = printer.map(|printer| Box::new(printer) as _);
        thread::spawn(move || {
            sender.send(Event::EndOfInput(match prompt {
                Some(prompt) => editor::read_typed(prompt, &sender, &interrupter),
                None => editor::read_piped(&sender),
            }))
        });
        Ok(())
    }

    /// Waits for a request and submits it. Returns false at the end of input.
    pub fn wait(&mut self, at_most: Duration, console: &mut dyn Endpoint) -> io::Result<bool> {
        match self.events.recv_timeout(at_most) {
            Ok(Event::Request(request, done)) => {
                if let (Request::Eval(line), true) = (&request, self.is_typed) {
                    console.remember(line);
                }
                self.ctrl_c.set_under_way(matches!(request, Request::Eval(_)));
                self.unanswered = Some((request.clone(), console.submit(request), done));
            }
            Ok(Event::EndOfInput(result)) => return result.map(|()| false),
            Ok(Event::Woken) | Err(_) => {}
        }
        Ok(true)
    }

    /// Prints the reply, if it has come, and any other output.
    pub fn show(&mut self, console: &mut dyn Endpoint) -> io::Result<()> {
        let output = console.take_output();
        match &mut self.printer {
            Some(printer) if !output.is_empty() => {
                let text = output.into_iter().map(|piece| piece.text).collect();
                printer.print(text).map_err(io::Error::other)?;
            }
            _ => print_output(&output)?,
        }
        if let Some(reply) = self.unanswered.as_ref().and_then(|(_, pending, _)| pending.try_take())
        {
            self.ctrl_c.set_under_way(false);
            print_reply(&reply)?;
            self.has_failed |= reply.status != Status::Ok;
            let _ = self.unanswered.take().map(|(.., done)| done.send(reply).is_ok());
        }
        Ok(())
    }

    /// Whether a line from piped input has failed. Lines that are typed at a terminal do not count.
    pub fn has_piped_line_failed(&self) -> bool {
        self.has_failed && !self.is_typed
    }

    /// Waits until the line editor has restored the terminal's settings, so that the process can
    /// exit.
    pub fn leave(mut self, reason: &str) {
        let is_editing = !matches!(self.unanswered, Some((Request::Eval(_), ..)));
        let Some(mut printer) = self.printer.take().filter(|_| is_editing) else {
            return std::mem::forget(self.unanswered);
        };
        self.unanswered = None;
        let _ = printer.print(format!("{reason}; press Enter"));
        let last = self.events.iter().find(|event| {
            matches!(event, Event::EndOfInput(_) | Event::Request(Request::Eval(_), _))
        });
        // If its request were dropped, the reading thread would treat that as a reply and prompt
        // again.
        std::mem::forget(last);
    }
}
