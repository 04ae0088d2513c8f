//! Runs the lines that dragging produces without showing them, since they would flood the
//! scrollback.

use std::collections::VecDeque;

use super::egui::{Event, Ui};
use sideline::{Endpoint, Pending, Reply, Request};

#[derive(Default)]
pub struct Quiet {
    running: Option<Pending>,
    /// The lines to run next, each with its gesture. A newer line replaces one of the same gesture.
    waiting: VecDeque<(u64, String)>,
    /// It changes with each press. The lines of one gesture are undone together.
    gesture: u64,
}

impl Quiet {
    pub fn run(&mut self, line: String) {
        self.waiting.pop_back_if(|(gesture, _)| *gesture == self.gesture);
        self.waiting.push_back((self.gesture, line));
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty()
    }

    /// Call this in every frame, before any control is shown.
    pub fn note_presses(&mut self, ui: &Ui) {
        let is_press = |event: &Event| {
            matches!(
                event,
                Event::PointerButton { pressed: true, .. } | Event::Key { pressed: true, .. }
            )
        };
        // The time tells the gestures of two windows apart.
        let now =
            ui.input(|input| input.events.iter().any(is_press).then_some(input.time.to_bits()));
        self.gesture = now.unwrap_or(self.gesture);
    }

    /// Call this in every frame. It returns the reply to the previous line once that has arrived.
    pub fn follow(&mut self, ui: &Ui, console: &mut dyn Endpoint) -> Option<Reply> {
        if !self.is_busy() {
            return None;
        }
        ui.ctx().request_repaint();
        let reply = self.running.as_ref().and_then(Pending::try_take);
        if reply.is_some() || self.running.is_none() {
            let line = self
                .waiting
                .pop_front()
                .map(|(gesture, line)| format!("/* drag {gesture} */ {line}"));
            self.running = line.map(|line| console.submit(Request::Eval(line)));
        }
        reply
    }
}
