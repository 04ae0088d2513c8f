//! Runs a game with its compiler in this process.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, bail};
use sideline::CompilerServer;

/// Gives the game's exit code.
pub fn run(words: &[OsString]) -> anyhow::Result<i32> {
    let [program, arguments @ ..] = words else { bail!("name the command that starts the game") };
    let server = CompilerServer::start(|disconnection| eprintln!("sideline: {disconnection}"))?;
    // The game gets Ctrl+C too, and decides whether it ends. If it goes on, it needs its compiler.
    ctrlc::set_handler(|| {})?;
    let status =
        server.offer_to(Command::new(program).args(arguments)).status().with_context(|| {
            format!("cannot start `{}`; give a command such as `cargo run`", program.display())
        })?;
    drop(server);
    status.code().with_context(|| format!("the game did not exit by itself ({status})"))
}
