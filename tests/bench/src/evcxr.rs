//! evcxr, with the demo's state in its variables.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, bail};

use crate::lines::NAMES;

/// What its IDE mode prints after a line that worked, and after one that did not.
const SUCCESS: char = '\u{91}';
const FAILURE: char = '\u{92}';

pub struct Evcxr {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Evcxr {
    /// `None` if it is not on the PATH.
    pub fn start() -> anyhow::Result<Option<Self>> {
        let mut command = Command::new("evcxr");
        command
            .args(["--ide-mode", "--disable-readline", "--opt", "0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = match command.stderr(Stdio::null()).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            started => started?,
        };
        let output = BufReader::new(child.stdout.take().context("it was piped")?);
        let mut evcxr = Self { child, output };
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        evcxr.run(":offline 1")?;
        for (name, folder) in [("sideline-demo-game", "host/game"), ("sideline-prelude", "prelude")]
        {
            evcxr.run(&format!(":dep {name} = {{ path = {:?} }}", root.join(folder)))?;
        }
        evcxr.run("use sideline_demo_game::*; use sideline_prelude::*;")?;
        for (name, type_name) in NAMES {
            evcxr.run(&format!("let mut {name}: {type_name} = Game::default().{name};"))?;
        }
        evcxr.run("let mut resources: Resources = Default::default(); let mut draw: DebugDraw = Default::default();")?;
        Ok(Some(evcxr))
    }

    pub fn run(&mut self, line: &str) -> anyhow::Result<()> {
        writeln!(self.child.stdin.as_mut().context("it was piped")?, "{line}")?;
        let mut said = Vec::new();
        loop {
            let chunk = self.output.fill_buf()?;
            let length = chunk.len();
            said.extend(chunk);
            self.output.consume(length);
            let said = String::from_utf8_lossy(&said);
            if said.contains(SUCCESS) {
                return Ok(());
            } else if said.contains(FAILURE) || length == 0 {
                bail!("evcxr did not run `{line}`: {said}");
            }
        }
    }
}

impl Drop for Evcxr {
    fn drop(&mut self) {
        // Waiting ends its input, which lets it remove its folder.
        let _ = self.child.wait();
    }
}
