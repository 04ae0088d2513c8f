//! JSON-RPC 2.0, one message a row. docs/protocol.md is its reference.

mod detail;
mod message;
mod requests;
mod rows;

pub use detail::{Standing, read_detailed};
pub use message::{Caller, Fault, Message};
pub use requests::{Host, RequestQueue};
pub use rows::next_message;
