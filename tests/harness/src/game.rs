use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::{Answer, Compiler, wine};

/// Longer than the console's own limit on compiling.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running game that serves the protocol. It is killed when dropped.
pub struct Game {
    child: Child,
    rows: Receiver<String>,
    last_id: u64,
    compiler: Option<Compiler>,
}

impl Game {
    /// Starts it.
    pub fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).env("RUST_BACKTRACE", "0");
        let mut child = command.spawn().expect("the game starts");
        let output = BufReader::new(child.stdout.take().expect("it was piped"));
        let (sender, rows) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|row| sender.send(row))
        });
        Self { child, rows, last_id: 0, compiler: None }
    }

    /// Starts it with its compiler in another process, which ends with it.
    pub fn start_apart(command: &mut Command, compiler: &mut Command) -> Self {
        let compiler = Compiler::start(compiler);
        let mut game = Self::start(command.env("SIDELINE_COMPILER", &compiler.address));
        game.compiler = Some(compiler);
        game
    }

    /// Starts it apart from its compiler if `SIDELINE_TEST_APART` is set or it runs under Wine, and
    /// else with it inside.
    pub fn start_either_way(command: &mut Command, compiler: &str) -> Self {
        if std::env::var_os("SIDELINE_TEST_APART").is_none() && wine::folder().is_none() {
            return Self::start(command);
        }
        let variables = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let mut compiler = Command::new(compiler);
        compiler.envs(variables).current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        Self::start_apart(command, &mut compiler)
    }

    /// The process whose children rustc and the linker are.
    pub fn compiler_id(&self) -> u32 {
        self.compiler.as_ref().map_or(self.id(), Compiler::id)
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Runs a line or a command.
    pub fn eval(&mut self, source: &str) -> Answer {
        self.call("eval", json!({ "source": source }))
    }

    /// Runs a line that must succeed, and gives its value.
    #[track_caller]
    pub fn value(&mut self, source: &str) -> String {
        let answer = self.eval(source);
        assert_eq!(answer.status, "ok", "{source}\n{answer}");
        answer.value.unwrap_or_default()
    }

    /// Builds a line without running it.
    pub fn draft(&mut self, source: &str) -> Answer {
        self.call("draft", json!({ "source": source }))
    }

    /// Brings scripts and plugins up to date.
    pub fn reload(&mut self) -> Answer {
        self.call("reload", json!({}))
    }

    /// Advances the game.
    pub fn step(&mut self, frames: u32) -> Answer {
        self.call("step", json!({ "frames": frames }))
    }

    /// Sends a request and waits for its result.
    pub fn call(&mut self, method: &str, params: Value) -> Answer {
        let id = self.send(method, params);
        self.answer_to(id)
    }

    /// Sends a request, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.send_bytes(format!("{request}\n").as_bytes());
        self.last_id
    }

    /// Sends anything at all.
    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.child
            .stdin
            .as_mut()
            .expect("input is open")
            .write_all(bytes)
            .expect("the game is running");
    }

    /// Waits for the result of a request, and drops those that come before it.
    pub fn answer_to(&mut self, id: u64) -> Answer {
        loop {
            let mut response = self.receive();
            if response["id"] == id {
                return serde_json::from_value(response["result"].take()).expect("it is a result");
            }
        }
    }

    /// The next message.
    pub fn receive(&mut self) -> Value {
        let row = self.rows.recv_timeout(PATIENCE).expect("the game answers");
        serde_json::from_str(&row).expect("standard output is the protocol")
    }

    /// Ends its input, and waits for it to end.
    pub fn close(mut self) -> ExitStatus {
        let status = self.child.wait().expect("it was started");
        self.compiler.take().into_iter().for_each(Compiler::close);
        status
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
