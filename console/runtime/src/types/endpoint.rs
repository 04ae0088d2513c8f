//! What a front end talks to.

use sideline_api::runtime::output::Output;

use super::interrupter::Interrupter;
use super::pin::Pin;
use super::reply::{Pending, Request};

/// What a front end talks to: a `Console`, or the connection to one in another process. Each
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
