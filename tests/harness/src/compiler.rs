use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};

/// A compiler in a process of its own, which prints its address first. It is killed when dropped.
pub struct Compiler {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    /// What a game needs in `SIDELINE_COMPILER`.
    pub address: String,
}

impl Compiler {
    /// Starts it, and waits until it listens.
    pub fn start(command: &mut Command) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
        let lines = BufReader::new(child.stdout.take().expect("it was piped")).lines();
        let mut compiler = Self { child, lines, address: String::new() };
        compiler.address = compiler.next_line();
        compiler
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the next line that it prints.
    pub fn next_line(&mut self) -> String {
        self.lines.next().expect("it is running").expect("it prints UTF-8")
    }

    /// Ends its input, and waits until it has cleaned up after its games.
    pub fn close(mut self) {
        assert!(self.child.wait().expect("it was started").success());
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
