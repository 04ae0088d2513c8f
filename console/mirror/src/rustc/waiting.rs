//! A tool that is started ahead of time, and waits for its standard input.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::thread;

/// The name by which lld reads its input. If the command ends first, any tool's input is empty, and the
/// tool then ends too.
pub const INPUT: &str = "/dev/stdin";

pub struct Waiting(Option<Child>);

impl Waiting {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        Ok(Self(Some(piped.spawn()?)))
    }

    /// Gives the tool all of its input.
    pub fn send(&mut self, input: &str) -> &mut Child {
        let tool = self.0.as_mut().expect("only `drop` takes it");
        // A tool that has died is noticed by what it fails to produce.
        tool.stdin.take().inspect(|mut stdin| _ = stdin.write_all(input.as_bytes()));
        tool
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        let Some(mut tool) = self.0.take() else { return };
        let _ = tool.kill();
        // The system takes a while to free a compiler's memory, and no edit should wait for that.
        let _ = thread::Builder::new().spawn(move || tool.wait());
    }
}
