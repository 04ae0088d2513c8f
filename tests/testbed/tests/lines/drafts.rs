//! Building while the person types.

use serde_json::json;
use sideline_harness::processes::{
    children, children_named, cpu_ticks, is_running, scheduling, state, wait_for,
};

use crate::start;

const ENDLESS_BUILD: &str = "#[allow(long_running_const_eval)] const N: u8 = loop {}; N";

fn background_compilers(game: u32) -> Vec<u32> {
    // They have the game's priority, since an entered line may come to wait for one.
    let of_drafts = scheduling(game).map(|(niceness, _)| (niceness, true));
    children_named(game, "rustc").into_iter().filter(|&id| scheduling(id) == of_drafts).collect()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads /proc")]
fn a_draft_is_built_but_neither_run_nor_loaded_nor_saved() {
    let (folder, mut game) = start();
    // The first line that writes also has the types of the state built.
    game.value("score *= 1;");
    let saved = || std::fs::read_dir(folder.path().join("cache/builds")).unwrap().count();
    let loaded = |id: u32| {
        let maps = std::fs::read_to_string(format!("/proc/{id}/maps")).unwrap();
        maps.matches("sideline-loaded").count()
    };
    let before = (saved(), loaded(game.id()));
    assert_eq!(game.draft("score += 1; score").build, "compiled");
    assert_eq!((saved(), loaded(game.id())), before);
    assert_eq!(game.value("score"), "0");

    let entered = game.eval("score += 1; score");
    assert_eq!((&*entered.build, entered.value.as_deref()), ("cached", Some("1")));
    assert!(saved() > before.0 && loaded(game.id()) > before.1);
}

#[test]
fn a_draft_reports_errors_and_a_command_is_not_run() {
    let (_folder, mut game) = start();
    let broken = game.draft("names.lenn()");
    assert_eq!((&*broken.status, broken.diagnostics[0].column), ("compile_error", 7));
    assert_eq!(game.draft(":give 5").status, "ok");
    assert_eq!(game.value("score"), "0");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads /proc")]
fn a_newer_draft_cancels_one_that_is_being_built() {
    let (_folder, mut game) = start();
    let older = game.send("draft", json!({ "source": ENDLESS_BUILD }));
    wait_for(|| background_compilers(game.compiler_id()).pop());
    // Lines are not held up meanwhile.
    assert_eq!(game.value("1 + 1"), "2");
    let newer = game.send("draft", json!({ "source": "score" }));
    assert_eq!(game.answer_to(older).status, "interrupted");
    assert_eq!(game.answer_to(newer).status, "ok");
}

#[test]
fn a_spare_compiler_is_paused_during_a_draft_and_ends_with_the_game() {
    let (_folder, mut game) = start();
    let id = game.compiler_id();
    let states = || {
        let mut states: Vec<char> =
            background_compilers(id).into_iter().filter_map(state).collect();
        states.sort();
        String::from_iter(states)
    };
    let wait_until = |wanted: &str| wait_for(|| (states() == wanted).then_some(()));
    game.draft("score");
    wait_until("SS");
    game.send("draft", json!({ "source": ENDLESS_BUILD }));
    wait_until("ST");
    assert_eq!(game.draft("score + 1").status, "ok");
    wait_until("SS");

    game.send("draft", json!({ "source": ENDLESS_BUILD }));
    wait_until("ST");
    let tools = children(id);
    drop(game);
    wait_for(|| tools.iter().all(|&tool| !is_running(tool)).then_some(()));
}

#[test]
fn compilers_that_die_as_they_start_are_not_replaced_without_end() {
    let (folder, mut game) = start();
    game.draft("score");
    for run in std::fs::read_dir(folder.path().join("cache/scratch")).unwrap() {
        let _ = std::fs::remove_file(run.unwrap().path().join("crate_root.rs"));
    }
    for line in ["names", "names.len()", "names.is_empty()"] {
        game.draft(line);
    }
    let mut calm_polls = 0;
    wait_for(|| {
        calm_polls =
            if background_compilers(game.compiler_id()).is_empty() { calm_polls + 1 } else { 0 };
        (calm_polls == 100).then_some(())
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads /proc")]
fn enter_joins_the_build_that_is_under_way() {
    let (_folder, mut game) = start();
    let slow = "const N: u32 = { let mut n = 0; while n < 600_000 { n += 1 } n }; N";
    game.send("draft", json!({ "source": slow }));
    let is_compiling = |id: &u32| cpu_ticks(*id) > Some(12);
    wait_for(|| background_compilers(game.compiler_id()).into_iter().find(is_compiling));
    let entered = game.eval(slow);
    assert_eq!((&*entered.build, entered.value.as_deref()), ("cached", Some("600000")));
}

#[test]
fn the_end_of_an_unfinished_draft_is_guessed_and_built() {
    let (_folder, mut game) = start();
    game.value("1");
    let unfinished = game.draft("names.insert(0, String::from(\"a");
    assert_eq!(unfinished.diagnostics[0].message, "the line is not finished");
    let (id, mut calm_polls) = (game.compiler_id(), 0);
    wait_for(|| {
        let states = Vec::from_iter(background_compilers(id).into_iter().filter_map(state));
        calm_polls = if states == ['S', 'S'] { calm_polls + 1 } else { 0 };
        (calm_polls == 50).then_some(())
    });
    assert_eq!(game.eval("names.insert(0, String::from(\"abc\"));").build, "patched");
    assert_eq!(game.value("(names.len(), &names[0])"), "(3, \"abc\")");
    // A line that is entered gets rustc's own message.
    game.eval("score +").assert_fails("compile_error", &["expected expression"]);
}
