//! Runs the lines that dragging produces without showing them, since they would flood the
//! scrollback.

use super::egui::Ui;
use sideline::{Endpoint, Pending, Reply, Request};

#[derive(Default)]
pub struct Quiet {
    running: Option<Pending>,
    /// The line to run next. A newer line replaces one that is still waiting.
    next: Option<String>,
}

impl Quiet {
    pub fn run(&mut self, line: String) {
        self.next = Some(line);
    }

    /// Call this in every frame. It returns the reply to the previous line once that has arrived.
    pub fn follow(&mut self, ui: &Ui, console: &mut dyn Endpoint) -> Option<Reply> {
        if self.running.is_none() && self.next.is_none() {
            return None;
        }
        ui.ctx().request_repaint();
        let reply = self.running.as_ref().and_then(Pending::try_take);
        if reply.is_some() || self.running.is_none() {
            self.running = self.next.take().map(|line| console.submit(Request::Eval(line)));
        }
        reply
    }
}
