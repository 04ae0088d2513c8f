//! `sideline serve`: runs a game, with its compiler in this process.

use std::ffi::OsString;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;

use anyhow::{Context, bail};
use sideline::CompilerServer;
use sideline_common::system::Transport;

/// Runs the game until it ends, and returns its exit code.
pub fn run(words: &[OsString], is_under_wine: bool) -> anyhow::Result<i32> {
    let [program, arguments @ ..] = words else { bail!("name the command that starts the game") };
    let (served, games) = mpsc::channel();
    let transport = if is_under_wine { Transport::Loopback } else { Transport::Native };
    let server = CompilerServer::start_over(transport, move |disconnection| {
        eprintln!("sideline: {disconnection}");
        let _ = served.send(());
    })?;
    // Ctrl+C is ignored here. The game receives it too and decides whether to exit, and if it keeps
    // running it still needs its compiler.
    ctrlc::set_handler(|| {})?;
    let status =
        server.offer_to(Command::new(program).args(arguments)).status().with_context(|| {
            format!("cannot start `{}`; give a program and its arguments without quotes, as in `sideline serve cargo run`", program.display())
        })?;
    server.forget_games();
    drop(server);
    if status.success() && games.try_recv().is_err() {
        eprintln!(
            "sideline: no game connected; the command must run a game that has the console, and stay until it ends"
        );
    }
    Ok(exit_code(status))
}

/// Follows the shells, which report a signal as 128 plus its number.
pub fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
