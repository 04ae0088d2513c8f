//! The demo's binary without a window.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use sideline_harness::Game;

fn demo(cache: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sideline-demo"));
    command.arg("--headless").arg("--cache-dir").arg(cache.join("cache"));
    command.arg("--data-dir").arg(cache.join("data"));
    command
}

#[test]
fn every_example_of_help_runs_without_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::start(demo(folder.path()).arg("--json"));
    let help = game.eval(":help").output;
    let examples: Vec<&str> = help.split_once("\nTry\n").unwrap().1.lines().collect();
    assert!(examples.len() > 10);
    for line in examples {
        let answer = game.eval(line);
        assert!(answer.status == "ok" && answer.diagnostics.is_empty(), "{line}\n{answer}");
        game.step(3);
    }
}

#[test]
fn the_game_moves_only_on_request_and_always_alike() {
    let folder = tempfile::tempdir().unwrap();
    let places = "scene.iter().map(|object| object.position).collect::<Vec<_>>()";
    let play = || {
        let mut game = Game::start(demo(folder.path()).arg("--json"));
        let start = game.value(places);
        assert_eq!(game.value(places), start);
        assert_eq!(game.step(600).output, "");
        assert_ne!(game.value(places), start);
        game.value(places)
    };
    assert_eq!(play(), play());
}

#[test]
fn the_terminal_prompt_reads_a_file_as_people_save_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = demo(folder.path());
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let input =
        "\u{feff}for n in 1..=3 {\r\n\r\n    score += n;\r\n}\r\n\r\nnope\r\nprint!(\"é\"); score";
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success());
    assert_eq!(String::from_utf8_lossy(&ended.stdout), "é\n6\n");
    assert!(String::from_utf8_lossy(&ended.stderr).starts_with("error[E0425]"));
}

#[test]
#[cfg(unix)]
fn ctrl_c_interrupts_the_line_and_not_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let sign = folder.path().join("running");
    let mut command = demo(folder.path());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let input =
        format!(":timeout off\nscore = 4; std::fs::write({sign:?}, \"\")?; loop {{}}\nscore\n");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    sideline_harness::processes::wait_for(|| sign.exists().then_some(()));
    let kill = Command::new("kill").args(["-s", "INT", &child.id().to_string()]).status();
    assert!(kill.unwrap().success());
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stdout.ends_with(b"\n4\n"), "{ended:?}");
    assert!(String::from_utf8_lossy(&ended.stderr).contains("it was stopped on request"));
}

#[test]
fn a_compiled_in_script_is_replaced_only_on_purpose_and_while_the_file_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("patrol.rs");
    let mut game =
        Game::start(demo(folder.path()).args(["--json", "--scripts"]).arg(folder.path()));
    game.eval(":new script patrol").assert_fails("error", &["compiled into the game"]);
    assert!(!file.exists());

    std::fs::write(&file, include_str!("../../scripts/pulse.rs")).unwrap();
    assert!(game.eval(":reload").output.contains("loaded in place of the compiled-in one"));
    game.eval(":run patrol").assert_fails("error", &["nothing to run"]);
    std::fs::remove_file(&file).unwrap();
    assert!(game.eval(":reload").output.contains("is the compiled-in one again"));
    game.value(":run patrol");
    assert!(game.step(900).output.contains("guard: "));
}
