//! A line, or a prompt on the terminal, in a running game.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use sideline::__private::{Remote, RunningGame};
use sideline::{Endpoint, Request, Status};
use sideline_terminal::{Terminal, print_output, print_reply};

/// How often the game is asked what it has printed.
const POLL: Duration = Duration::from_millis(100);

/// After this long with no word at all, the user is told why that may be.
const PATIENCE: Duration = Duration::from_secs(5);

pub fn connect(game: &RunningGame, wake: impl Fn() + Send + 'static) -> anyhow::Result<Remote> {
    Remote::connect(game, wake)
        .with_context(|| format!("cannot reach {} ({}); restart it", game.name, game.process))
}

/// Gives a connection that the game has answered on.
fn greet(game: &RunningGame, wake: impl Fn() + Send + 'static) -> anyhow::Result<Remote> {
    let (woken, wakes) = mpsc::channel();
    let mut remote = connect(game, move || {
        wake();
        let _ = woken.send(());
    })?;
    remote.poll();
    let mut patience = PATIENCE;
    while !remote.has_history() {
        if wakes.recv_timeout(patience).is_err() {
            eprintln!(
                "Waiting for {}. It may be loading, stopped, or not calling `console.update`.",
                game.name
            );
            patience = Duration::MAX;
        }
        if let Err(reason) = remote.receive() {
            bail!("{reason}");
        }
    }
    print_output(&remote.take_output())?;
    Ok(remote)
}

/// Tells whether the line succeeded.
pub fn eval(game: &RunningGame, line: String) -> anyhow::Result<bool> {
    let (woken, wakes) = mpsc::channel();
    let mut remote = greet(game, move || _ = woken.send(()))?;
    let pending = remote.submit(Request::Eval(line));
    loop {
        // If the game has ended, that is the reply.
        let _ = remote.receive();
        if let Some(reply) = pending.try_take() {
            print_reply(&reply)?;
            return Ok(reply.status == Status::Ok);
        }
        let _ = wakes.recv();
    }
}

pub fn prompt(game: &RunningGame) -> anyhow::Result<()> {
    let mut terminal = Terminal::default();
    let mut remote = greet(game, terminal.waker())?;
    terminal.start(remote.history())?;
    let mut polled = Instant::now();
    while terminal.wait(POLL, &mut remote)? {
        if let Err(reason) = remote.receive() {
            terminal.leave(reason);
            bail!("{reason}");
        }
        terminal.show(&mut remote)?;
        if polled.elapsed() >= POLL {
            remote.poll();
            polled = Instant::now();
        }
    }
    Ok(())
}
