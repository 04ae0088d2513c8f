//! The steps of a sequence, and where in them a task is.

use std::cell::Cell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub struct Plan {
    pub name: String,
    /// The name of each step, and how many times it runs.
    pub steps: Vec<(String, u32)>,
    pub loop_point: Option<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Position {
    /// The index of a step, and how many times it has run.
    At(usize, u32),
    Ended,
    Aborted,
}

impl Plan {
    pub fn first_from(&self, step: usize) -> Position {
        let runs = |from: usize| (from..self.steps.len()).find(|&at| self.steps[at].1 > 0);
        runs(step)
            .or_else(|| runs(self.loop_point?))
            .map_or(Position::Ended, |at| Position::At(at, 0))
    }
}

/// The current position of a sequence that is waiting for a jump or an abort.
pub struct SequenceCursor {
    pub plan: Rc<Plan>,
    pub step: usize,
    pub runs: u32,
    /// The encoded position that the sequence has been told to go to.
    pub target: Cell<Vec<u8>>,
}

impl SequenceCursor {
    pub fn step(&self) -> &str {
        &self.plan.steps[self.step].0
    }

    pub fn describe(&self) -> String {
        format!("the step `{}` of `{}`", self.step(), self.plan.name)
    }

    pub fn draw(&self) -> String {
        let width = self.plan.steps.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let row = |(at, (name, times)): (usize, &(String, u32))| {
            let loops = if self.plan.loop_point == Some(at) { "  (loop point)" } else { "" };
            match at == self.step {
                true => format!("  ▶ {name:width$}  {} of {times}{loops}\n", self.runs + 1),
                false => format!("    {name:width$}  × {times}{loops}\n"),
            }
        };
        self.plan.steps.iter().enumerate().map(row).collect()
    }
}
