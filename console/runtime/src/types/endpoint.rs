//! The interface between a front end and a console.

use sideline_api::runtime::output::Output;

use super::freshness::Freshness;
use super::interrupter::Interrupter;
use super::pin::Pin;
use super::playback::Playback;
use super::reply::{Pending, Request};

/// Both `Console` and `attach::Remote`, the connection to a console in another process, implement
/// this trait. Each method does what the method of `Console` with the same name does.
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

    /// Returns `None` unless the game runs under `sideline run`.
    fn playback(&self) -> Option<Playback> {
        None
    }

    /// Returns `None` unless the game runs under `sideline run`.
    fn freshness(&self) -> Option<Freshness> {
        None
    }
}
