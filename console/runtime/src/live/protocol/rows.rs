//! Splits what a client sends into messages.

use std::io::{BufRead, Read};

use super::message::{Fault, Message};
use crate::types::interrupter::Interrupter;

/// The size limit of a message on standard input. It is far above the limit on a line, so that a
/// line that is too long is still read, and gets its own specific refusal.
pub const MOST_PIPED_MEBIBYTES: u64 = 64;

/// Reads the next message, or returns `None` at the end of input. A line that exceeds the limit is
/// skipped and yields a fault. An `interrupt` is performed as soon as it is read.
pub fn next_message(
    input: &mut impl BufRead,
    most_mebibytes: u64,
    interrupter: &Interrupter,
) -> Option<Message> {
    let longest = most_mebibytes << 20;
    loop {
        let mut row = Vec::new();
        let length = input.take(longest).read_until(b'\n', &mut row).ok().filter(|&n| n > 0)?;
        if length as u64 == longest && !row.ends_with(b"\n") {
            drop(row);
            let _ = input.skip_until(b'\n');
            let limit = format!("a message is at most {most_mebibytes} MiB");
            return Some(Message::faulty(Fault::invalid_request(&limit)));
        } else if !row.trim_ascii().is_empty() {
            let message = Message::parse(&row);
            if message.interrupts() {
                interrupter.interrupt();
            }
            return Some(message);
        }
    }
}
