//! How far a task had come when it was saved.

use serde::{Deserialize, Serialize};

use crate::tasks::record::log::Log;

#[derive(Clone, Serialize, Deserialize)]
pub enum Progress {
    New,
    /// Its record had grown too long.
    Lost,
    /// With the waits that were under way, each by its place in the log.
    Recorded(Log, Vec<(u32, Waiting)>),
}

/// What a replay cannot tell of a wait.
#[derive(Clone, Serialize, Deserialize)]
pub enum Waiting {
    Plain,
    SecondsLeft(f64),
    Work { state: Vec<u8>, is_active: bool },
    Ticket(Option<u64>),
}
