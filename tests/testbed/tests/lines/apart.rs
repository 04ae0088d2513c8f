//! The compiler in a process of its own: either side can die or stall, or be the wrong one.
//! With `SIDELINE_TEST_APART` set, all the other tests run that way too.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::Command;

use serde_json::json;
use sideline_harness::processes::{children, children_named, is_running, signal, wait_for};
use sideline_harness::{Compiler, Game};
use tempfile::TempDir;

use crate::{COMPILER, new_folder, testbed};

const ENDLESS_BUILD: &str = "#[allow(long_running_const_eval)] const N: u8 = loop {}; N";

fn start_with(folder: &TempDir, address: impl AsRef<Path>) -> Game {
    let mut command = testbed(&folder.path().join("cache"));
    Game::start(command.arg(folder.path()).env("SIDELINE_COMPILER", address.as_ref()))
}

/// The game has a pin that adds to the score, and has run `score` before.
fn start_playing() -> (TempDir, Compiler, Game) {
    let (folder, compiler) = (new_folder(), Compiler::start(&mut Command::new(COMPILER)));
    let mut game = start_with(&folder, &compiler.address);
    game.value(":each score += 1;");
    assert_eq!(game.value("score"), "1");
    (folder, compiler, game)
}

#[test]
fn the_tools_run_outside_the_game_and_only_its_user_can_reach_them() {
    let (_folder, compiler, mut game) = start_playing();
    game.value("struct Loot(u8); let loot = Loot(2);");
    assert_eq!(game.value("loot.0"), "2");
    game.eval("names[9]").assert_fails("panic", &["line:1:6"]);
    assert!(children(game.id()).is_empty());
    let socket = Path::new(&compiler.address);
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(socket), mode(socket.parent().unwrap())), (0o600, 0o700));
}

#[test]
fn the_game_plays_on_when_its_compiler_dies() {
    let (_folder, compiler, mut game) = start_playing();
    let building = game.send("eval", json!({ "source": ENDLESS_BUILD }));
    drop(compiler);
    game.answer_to(building).assert_fails("refused", &["the compiler has ended"]);
    game.step(3);
    assert_eq!(game.value("score"), "4");
    for answer in [game.eval("score + 1"), game.eval(":vars"), game.draft("1"), game.reload()] {
        answer.assert_fails("refused", &["the compiler has ended", "sideline serve"]);
    }
    assert!(game.close().success());
}

#[test]
fn the_game_never_waits_for_a_compiler_that_stalls() {
    let (_folder, compiler, mut game) = start_playing();
    signal(compiler.id(), "STOP");
    // Together they are far more than the socket's buffer holds.
    for number in 0..8 {
        game.send("draft", json!({ "source": format!("{number} //{}", "x".repeat(500_000)) }));
    }
    game.step(3);
    assert_eq!(game.value("score"), "4");
    signal(compiler.id(), "CONT");
    assert_eq!(game.value("score + 1"), "5");
    // The end of input waits for open requests, so the last draft is replaced by a finished one.
    game.draft("score");
    signal(compiler.id(), "STOP");
    assert!(game.close().success());
}

#[test]
fn an_interrupt_ends_any_wait_for_a_stalled_compiler() {
    let (_folder, compiler, mut game) = start_playing();
    signal(compiler.id(), "STOP");
    for source in ["score + 1", ":vars", ":forget nothing", ":reload"] {
        let waiting = game.send("eval", json!({ "source": source }));
        // A poll is answered once the request before it has begun.
        game.call("poll", json!({}));
        game.send("interrupt", json!({}));
        let is_sent = source.starts_with(":forget") || source == ":reload";
        let said = if is_sent { "may still carry it out" } else { "before it ran" };
        game.answer_to(waiting).assert_fails("interrupted", &[said]);
    }
    signal(compiler.id(), "CONT");
    assert_eq!((game.reload().status, game.value("score + 1")), ("ok".into(), "2".into()));
}

#[test]
fn a_watch_is_not_saved_as_paused_for_want_of_a_compiler() {
    let (folder, compiler, mut game) = start_playing();
    game.value(":watch names.len()");
    game.close();
    let mut alone = start_with(&folder, folder.path().join("no socket"));
    assert!(alone.step(3).output.contains("`names.len()` has stopped"));
    alone.close();
    let list = start_with(&folder, &compiler.address).eval(":watch").output;
    assert!(list.lines().any(|pin| pin.ends_with(":watch names.len()")), "{list}");
}

#[test]
fn the_compiler_reports_a_dead_game_and_cleans_up_after_it() {
    let (folder, mut compiler, mut game) = start_playing();
    game.send("eval", json!({ "source": ENDLESS_BUILD }));
    let tools =
        wait_for(|| Some(children_named(compiler.id(), "rustc")).filter(|it| !it.is_empty()));
    let expected = format!("the game with the process id {} has ended", game.id());
    drop(game);
    assert_eq!(compiler.next_line(), expected);
    wait_for(|| tools.iter().all(|&tool| !is_running(tool)).then_some(()));
    let scratch = fs::read_dir(folder.path().join("cache/scratch")).unwrap().flatten();
    assert_eq!(scratch.filter(|entry| entry.path().is_dir()).count(), 0);
}

#[test]
fn a_game_that_stalls_holds_up_no_other() {
    let (_folder, compiler, mut stalled) = start_playing();
    let line = stalled.send("eval", json!({ "source": "names.len()" }));
    signal(stalled.id(), "STOP");
    let folder = new_folder();
    assert_eq!(start_with(&folder, &compiler.address).value("score + 7"), "7");
    signal(stalled.id(), "CONT");
    assert_eq!(stalled.answer_to(line).value.as_deref(), Some("2"));
}

#[test]
fn each_side_refuses_another_version() {
    let mut compiler = Compiler::start(&mut Command::new(COMPILER));
    let mut old_game = UnixStream::connect(&compiler.address).unwrap();
    old_game.write_all(b"sideline 0.0.1\n").unwrap();
    assert!(compiler.next_line().starts_with("a game has sideline 0.0.1, and this compiler is"));

    let folder = new_folder();
    let address = folder.path().join("socket");
    let listener = UnixListener::bind(&address).unwrap();
    for path in [&address, folder.path()] {
        fs::set_permissions(path, fs::Permissions::from_mode(0o700)).unwrap();
    }
    let mut game = start_with(&folder, &address);
    let (mut old_compiler, _) = listener.accept().unwrap();
    old_compiler.write_all(b"sideline 0.0.1\n").unwrap();
    game.eval("1").assert_fails("refused", &["the compiler is sideline 0.0.1"]);
    assert_eq!(BufReader::new(old_compiler).lines().count(), 1);
}

#[test]
fn a_socket_that_is_missing_or_open_to_others_is_not_used() {
    let folder = new_folder();
    let address = folder.path().join("socket");
    start_with(&folder, &address).eval("1").assert_fails("refused", &["no compiler answers"]);
    let _listener = UnixListener::bind(&address).unwrap();
    fs::set_permissions(&address, fs::Permissions::from_mode(0o777)).unwrap();
    start_with(&folder, &address).eval("1").assert_fails("refused", &["other users can write"]);
}
