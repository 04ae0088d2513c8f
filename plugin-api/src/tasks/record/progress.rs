//! How far a task had come when it was saved.

use serde::{Deserialize, Serialize};

use crate::tasks::record::log::Log;

#[derive(Clone, Serialize, Deserialize)]
pub enum Progress {
    New,
    /// The task's record had grown too long.
    Lost,
    /// The task's log and its unfinished waits, each with its place in the log.
    Recorded(Log, Vec<(u32, Waiting)>),
}

/// The state of an unfinished wait, which a replay cannot reconstruct.
#[derive(Clone, Serialize, Deserialize)]
pub enum Waiting {
    Plain,
    SecondsLeft(f64),
    Work { state: Vec<u8>, is_active: bool },
    Ticket(Option<u64>),
}
