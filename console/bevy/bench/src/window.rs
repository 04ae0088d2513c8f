//! Measures the first line in a game that draws into a window. It needs a display.

use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use sideline::attach::{Remote, running_games};
use sideline::{Endpoint, Request, Status};
use sideline_harness::command::Running;
use sideline_harness::processes::wait_for;
use sideline_harness::responsiveness::{BEFORE_FIRST_KEY, row};
use sideline_harness::times::Times;
use sideline_harness::typing::distinct;

/// `command` starts the game with its cache and its data in a folder.
pub fn report(line: &str, command: impl Fn(&Path) -> Command) {
    let [mut first, mut later] = <[Times; 2]>::default();
    for _ in 0..5 {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let game =
            Running::start(command(folder.path()).stdout(Stdio::null()).stderr(Stdio::null()));
        let listing =
            wait_for(|| running_games().ok()?.into_iter().find(|it| it.process == game.0.id()));
        let mut remote = Remote::connect(&listing, || {}).expect("it allows attaching");
        // A command needs no compiler, and is answered in a frame.
        eval(&mut remote, ":watch".into());
        sleep(BEFORE_FIRST_KEY);
        first.time(|| eval(&mut remote, distinct(line, 0)));
        for number in 1..4 {
            sleep(BEFORE_FIRST_KEY);
            later.time(|| eval(&mut remote, distinct(line, number)));
        }
    }
    row("in a window, the first line against a later one", &first, &later);
}

fn eval(remote: &mut Remote, line: String) {
    let pending = remote.submit(Request::Eval(line));
    let reply = loop {
        remote.receive().expect("the game runs");
        match pending.try_take() {
            Some(reply) => break reply,
            None => sleep(Duration::from_millis(1)),
        }
    };
    assert_eq!(reply.status, Status::Ok, "{reply:?}");
}
