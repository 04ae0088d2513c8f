//! `sideline serve`: runs a game, with its compiler in this process.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, bail};
use sideline::CompilerServer;

/// Runs the game until it ends, and returns its exit code.
pub fn run(words: &[OsString]) -> anyhow::Result<i32> {
    let [program, arguments @ ..] = words else { bail!("name the command that starts the game") };
    let server = CompilerServer::start(|disconnection| eprintln!("sideline: {disconnection}"))?;
    // Ctrl+C is ignored here. The game receives it too and decides whether to exit, and if it keeps
    // running it still needs its compiler.
    ctrlc::set_handler(|| {})?;
    let status =
        server.offer_to(Command::new(program).args(arguments)).status().with_context(|| {
            format!("cannot start `{}`; give a command such as `cargo run`", program.display())
        })?;
    drop(server);
    status.code().with_context(|| format!("the game did not exit by itself ({status})"))
}
