//! Freezing, crashes, relaunches, and how the game's process ends.

use std::fs;
use std::process::Stdio;

use serde_json::json;
use sideline_harness::processes::{children, is_running, signal, wait_for};

use crate::project::{Project, Running, all_of};

#[test]
fn the_console_outlives_a_crash_with_its_pins_and_items() {
    let project = Project::copy_of("lender");
    let mut game = project.start(&["--at", &project.place_of("src/main.rs", "in play")]);
    for line in [
        "fn half(n: u32) -> u32 { n / 2 }",
        ":watch half(score)",
        ":each score += 1",
        "score = 999;",
    ] {
        assert_eq!(game.eval(line).status, "ok", "{line}");
    }
    let place = project.place_of("src/main.rs", "too high");
    game.step(5).assert_fails(
        "error",
        &[&format!("panicked at {place}:9: the score is too high"), ":relaunch"],
    );
    game.eval("1").assert_fails("error", &["too high", ":relaunch"]);
    assert_eq!(game.call("poll", json!({})).status, "ok");

    project.edit("src/main.rs", "score: 0,", "score: true,");
    game.eval(":relaunch").assert_fails("compile_error", &["mismatched types", "src/main.rs"]);
    // The frame point moves down with its row.
    project.edit("src/main.rs", "struct Game<", "\n\n\n\nstruct Game<");
    project.edit("src/main.rs", "score: true,", "score: 50,");
    assert_eq!(game.eval(":relaunch").status, "ok");
    assert_eq!(game.value("(half(score), *rounds)"), "(25, 0)");
    wait_for(|| (game.step(1), game.value("score - *rounds > 50") == "true").1.then_some(()));
    assert!(!game.eval(":watch").output.contains("paused"));
    assert!(game.close().success());
}

#[test]
fn a_playing_game_is_reached_by_eval_and_dies_with_the_command() {
    let project = Project::copy_of("lender");
    project.edit("src/main.rs", "< 1000", "< u32::MAX");
    let at = project.place_of("src/main.rs", "in play");
    let mut command = project.sideline(&["run", "-q", "--at", &at]);
    let mut command = Running(command.stdout(Stdio::null()).spawn().unwrap());
    let eval = |line: &str| project.sideline(&["eval", "--value", line]).output().unwrap();
    let score = || all_of(&eval("score")).trim().parse::<u32>().ok();
    wait_for(score);

    let waited = project
        .sideline(&["eval", "--wait", "--value", "wait(0.1).await; 6 * 7"])
        .output()
        .unwrap();
    assert_eq!(all_of(&waited), "42\n");

    assert!(eval(":freeze").status.success());
    let frozen = score().unwrap();
    assert!(eval(":step 3").status.success());
    assert_eq!(score(), Some(frozen + 3));
    assert!(!eval(":step some").status.success());
    assert!(eval(":play").status.success());
    wait_for(|| score().filter(|score| *score > frozen + 10));

    // Only Linux has /proc.
    if cfg!(target_os = "linux") {
        let is_game = |id: &u32| {
            fs::read(format!("/proc/{id}/cmdline"))
                .is_ok_and(|it| String::from_utf8_lossy(&it).contains("lender"))
        };
        let mut games = children(command.0.id());
        games.retain(is_game);
        let [game] = games[..] else { panic!("it has one game") };
        signal(command.0.id(), "KILL");
        command.0.wait().unwrap();
        wait_for(|| (!is_running(game)).then_some(()));
    }
}

#[test]
fn a_game_that_hangs_can_be_given_up_on_and_relaunched() {
    let project = Project::copy_of("lender");
    let hang =
        r#"while self.score > 500 { std::fs::write("hung", "").unwrap(); std::thread::park() }"#;
    project.edit("src/main.rs", "*rounds += 1;", hang);
    let mut game = project.start(&["--at", &project.place_of("src/main.rs", "in play")]);
    assert_eq!(game.eval("score = 600;").status, "ok");
    let waiting = game.send("step", json!({ "frames": 1 }));
    wait_for(|| project.folder.join("hung").exists().then_some(()));
    game.send("interrupt", json!({}));
    game.answer_to(waiting).assert_fails("interrupted", &["does not answer", ":relaunch"]);
    assert_eq!(game.eval(":relaunch").status, "ok");
    assert_eq!(game.value("score"), "0");
}

#[test]
fn another_thread_takes_the_console_over_when_the_first_has_ended() {
    let project = Project::copy_of("lender");
    let source = "fn play(level: u32, frames: u32) {
        for _ in 0..frames {
            std::hint::black_box(level); // in play
        }
    }
    fn main() { std::thread::spawn(|| play(1, 1)).join().unwrap(); play(2, 9); }";
    project.write("src/main.rs", source);
    let mut game = project.start(&["--at", &project.place_of("src/main.rs", "in play")]);
    assert_eq!(game.value("level"), "1");
    game.step(1);
    wait_for(|| (game.eval("level").value.as_deref() == Some("2")).then_some(()));
}
