//! `sideline eval` and `sideline attach`: runs a line, or a terminal prompt, in a running game.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::bail;
use sideline::attach::{Remote, RunningGame, split_requests};
use sideline::{Endpoint, Request, Status};
use sideline_runtime::live::relay::split_command;
use sideline_terminal::{CtrlC, Terminal, print_output, print_reply};

/// How often the game is polled for its output.
pub const POLL: Duration = Duration::from_millis(100);

/// If the game has sent nothing after this long, the user is told the likely reasons.
const PATIENCE: Duration = Duration::from_secs(5);

/// Explains why a game under `sideline run` does not answer.
pub const WHY_SILENT: &str = "A line runs when the game reaches its frame point. If the game waits for \
                              input, give it some; `:freeze` then keeps it there. If it \
                              hangs, press Ctrl+C.";

/// Connects to the game, and waits for its first answer.
fn greet(game: &RunningGame, wake: impl Fn() + Send + 'static) -> anyhow::Result<Remote> {
    let (woken, wakes) = mpsc::channel();
    let mut remote = Remote::connect(game, move || {
        wake();
        let _ = woken.send(());
    })?;
    remote.poll();
    let mut patience = PATIENCE;
    while !remote.has_history() && remote.playback().is_none() {
        if wakes.recv_timeout(patience).is_err() {
            eprintln!(
                "Waiting for {}. It may be loading, stopped, or not calling `console.update`.",
                game.name
            );
            patience = Duration::MAX;
        }
        remote.receive()?;
    }
    Ok(remote)
}

/// Waits for a game that is still starting, which alone has the history.
pub fn await_history(mut remote: Remote) -> anyhow::Result<Remote> {
    while !remote.has_history() && remote.playback() != Some(sideline::Playback::Ended) {
        remote.poll();
        std::thread::sleep(POLL / 5);
        remote.receive()?;
        print_output(&remote.take_output())?;
    }
    Ok(remote)
}

/// Runs the requests in `text` until one fails, and returns whether all of them succeeded.
pub fn eval(
    game: &RunningGame,
    text: &str,
    prints_output: bool,
    waits: bool,
) -> anyhow::Result<bool> {
    let (woken, wakes) = mpsc::channel();
    let mut remote = greet(game, move || _ = woken.send(()))?;
    if prints_output {
        print_output(&remote.take_output())?;
    }
    let ctrl_c = CtrlC::default();
    ctrl_c.set_under_way(true);
    ctrl_c.install(remote.interrupter())?;
    let mut has_mentioned_wait = false;
    for line in split_requests(text) {
        let is_awaited = waits && split_command(&line).is_none();
        let is_relaunch = matches!(split_command(&line), Some(("relaunch", _)));
        let pending =
            remote.submit(Request::Eval(if is_awaited { format!(":await {line}") } else { line }));
        let mut reply = loop {
            let ending = remote.receive().err();
            match (pending.try_take(), ending) {
                (Some(reply), Some(reason)) if reply.status == Status::Refused => bail!("{reason}"),
                (Some(reply), _) => break reply,
                (None, _)
                    if wakes.recv_timeout(PATIENCE).is_ok()
                        || remote.playback().is_none()
                        || is_awaited
                        || is_relaunch => {}
                (None, _) if std::mem::replace(&mut has_mentioned_wait, true) => {}
                (None, _) => eprintln!("Still waiting. {WHY_SILENT}"),
            }
        };
        reply.output.retain(|_| prints_output);
        print_reply(&reply)?;
        if reply.status != Status::Ok {
            return Ok(false);
        } else if ctrl_c.was_pressed() {
            eprintln!("Interrupted. That line had run to its end, and nothing after it was run.");
            return Ok(false);
        }
    }
    Ok(true)
}

/// Runs a prompt on the terminal. Returns false if a line that was piped in has failed.
pub fn prompt(game: &RunningGame) -> anyhow::Result<bool> {
    let terminal = Terminal::default();
    let remote = greet(game, terminal.waker())?;
    prompt_on(terminal, remote)
}

/// Does what [`prompt`] does, on a connection that has been greeted.
pub fn prompt_on(mut terminal: Terminal, mut remote: Remote) -> anyhow::Result<bool> {
    print_output(&remote.take_output())?;
    terminal.interrupt_on_ctrl_c(remote.interrupter())?;
    terminal.start(remote.history())?;
    let mut polled = Instant::now();
    while terminal.wait(POLL, &mut remote)? {
        if let Err(reason) = remote.receive() {
            terminal.leave(&reason.to_string());
            bail!("{reason}");
        }
        terminal.show(&mut remote)?;
        if polled.elapsed() >= POLL {
            remote.poll();
            polled = Instant::now();
        }
    }
    Ok(!terminal.has_piped_line_failed())
}
