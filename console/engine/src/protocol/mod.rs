//! JSON-RPC 2.0, one message a row. docs/protocol.md is its reference.

mod message;
mod session;
mod stdio;

pub use stdio::serve_stdio;
