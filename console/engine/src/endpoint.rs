use sideline_api::runtime::output::Output;

use crate::{Console, Interrupter, Pending, Pin, Request};

/// What a front end talks to: a [`Console`], or the connection to one in another process. Each
/// method is that of the console.
#[expect(missing_docs, reason = "they are documented there")]
pub trait Endpoint {
    fn submit(&mut self, request: Request) -> Pending;
    fn run(&mut self, line: &str);
    fn take_output(&mut self) -> Vec<Output>;
    fn history(&self) -> &[String];
    fn remember(&mut self, line: &str);
    fn bound_to(&self, key: &str) -> Option<&str>;
    fn pins(&self) -> &[Pin];
    fn interrupter(&self) -> Interrupter {
        Interrupter::default()
    }
}

impl<State: 'static> Endpoint for Console<State> {
    fn submit(&mut self, request: Request) -> Pending {
        self.submit(request)
    }

    fn run(&mut self, line: &str) {
        self.run(line);
    }

    fn take_output(&mut self) -> Vec<Output> {
        self.take_output()
    }

    fn history(&self) -> &[String] {
        self.history()
    }

    fn remember(&mut self, line: &str) {
        self.remember(line);
    }

    fn bound_to(&self, key: &str) -> Option<&str> {
        self.bound_to(key)
    }

    fn pins(&self) -> &[Pin] {
        self.pins()
    }

    fn interrupter(&self) -> Interrupter {
        self.interrupter()
    }
}
