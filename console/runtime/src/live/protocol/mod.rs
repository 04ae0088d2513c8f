//! Implements JSON-RPC 2.0, with one message on each line of text. docs/protocol.md is the
//! reference.

mod detail;
mod message;
mod requests;
mod rows;

pub use detail::{Standing, read_detailed};
pub use message::{Caller, Fault, Message};
pub use requests::{Host, RequestQueue};
pub use rows::{MOST_PIPED_MEBIBYTES, next_message};
