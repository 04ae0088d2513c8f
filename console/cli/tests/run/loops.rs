//! Edits of a loop that is running.

use sideline_harness::Game;

use crate::edits::apply;
use crate::project::Project;

const MAIN: &str = "src/main.rs";

fn started(shape: &str) -> (Project, Game) {
    let project = Project::copy_of("loops");
    let mut game =
        project.start(&["--at", &project.place_of(MAIN, &format!("// {shape}")), "--", shape]);
    assert_eq!(game.step(2).status, "ok");
    (project, game)
}

#[test]
fn nested_loops_keep_their_ways_out() {
    let (project, mut game) = started("nested");
    project.edit(MAIN, "? * level", "? * level * 10");
    project.edit(MAIN, "let mut time = 0;", "let mut time = 2;");
    apply(&mut game);
    game.step(2);
    assert_eq!(game.value("(score, level, time)"), "(32, 3, 2)");
    game.value("score = 2000; time = 0;");
    game.step(1);
    assert_eq!(game.value("(level, time)"), "(4, 2)");
    game.value("score = 460;");
    let said = game.step(1).output + &game.eval("1").output;
    assert!(said.contains("gave Ok(500)"), "{said}");

    let (project, mut game) = (drop((game, project)), started("nested")).1;
    project.edit(MAIN, "\"1\".parse", "\"one\".parse");
    apply(&mut game);
    let said = game.step(1).output + &game.eval("1").output;
    assert!(said.contains("gave Err(\"invalid digit"), "{said}");
}

#[test]
fn an_async_body_is_replaced_and_its_panic_is_caught() {
    let (project, mut game) = started("awaiting");
    project.edit(MAIN, "step = 1;", "step = [10][score as usize / 20];");
    apply(&mut game);
    let said = game.step(9).output;
    assert!(said.contains("The frame panicked") && said.contains("out of bounds"), "{said}");
    assert_eq!(game.value("score"), "23");
    project.edit(MAIN, "[10][score as usize / 20]", "100");
    apply(&mut game);
    game.step(2);
    assert_eq!(game.value("score"), "223");
}

#[test]
fn locals_that_borrow_or_capture_need_the_same_set_up() {
    let (project, mut game) = started("borrowing");
    project.edit(MAIN, "+= scaled(*chosen)", "+= scaled(*chosen) + 1");
    apply(&mut game);
    game.step(1);
    assert_eq!(game.value("left[0]"), "62");
    for (old, new) in [("n * bonus", "n * bonus * *chosen"), ("&right[0]", "&5")] {
        project.edit(MAIN, old, new);
        game.reload().assert_fails("refused", &["the loop in `borrowing`"]);
        project.edit(MAIN, new, old);
    }
    project.edit(MAIN, "(kept) + u64::from(other)", "(other) + u64::from(kept)");
    game.reload().assert_fails("refused", &["`answer`", "closures"]);
}

#[test]
fn a_loop_that_cannot_be_replaced_is_named_and_its_callees_still_change() {
    let (project, mut game) = started("holding");
    project.edit(MAIN, "text + \"a\"", "text + \"b\"");
    project.edit(MAIN, "Some(longer(text))", "Some(longer(longer(text)))");
    let notes = apply(&mut game);
    assert!(notes.contains("`holding` has a loop whose body cannot be replaced"), "{notes}");
    game.step(1);
    assert_eq!(game.value("text"), "\"aab\"");
}

#[test]
fn a_body_that_moves_a_local_out_and_back_is_replaced() {
    let (project, mut game) = started("moving");
    project.edit(MAIN, "= longer(text);", "= longer(text) + \"bc\";");
    assert_eq!(apply(&mut game), "");
    game.step(1);
    assert_eq!(game.value("text"), "\"aaabc\"");
    let said = game.step(2).output + &game.eval("1").output;
    assert!(said.contains("gave aaabcabcabc"), "{said}");
}

#[test]
fn a_moved_local_is_dropped_in_its_turn_after_a_question_mark_or_a_return() {
    let (project, mut game) = started("trying");
    project.edit(MAIN, "% 1) + 1", "% 1) + 5");
    assert_eq!(apply(&mut game), "");
    game.step(1);
    assert_eq!(game.value("score"), "7");
    let endings = [
        (300, "newer older gave None"),
        (20, "older newer gave None"),
        (25, "older newer gave Some(30)"),
        (35, "shadow newer older gave None"),
    ];
    for (score, ending) in endings {
        game.value(&format!("score = {score};"));
        let said = game.step(1).output + &game.eval("1").output;
        assert!(said.contains(ending), "{said}");
        game.value(":relaunch");
    }
}

#[test]
fn a_future_that_the_body_has_made_is_not_given_to_other_code() {
    let (project, mut game) = started("polling");
    project.edit(MAIN, "load() {\n", "load() {\n    let _kept = String::new();\n");
    game.reload().assert_fails("refused", &["the loop in `polling`"]);
}

#[test]
fn an_async_scene_with_a_reference_and_a_helper_takes_new_bodies() {
    let (project, mut game) = started("scene");
    project.edit(MAIN, "= more(game.score)", "= more(game.score) * 10");
    assert_eq!(apply(&mut game), "");
    game.step(1);
    assert_eq!(game.value("game.score"), "30");
}

#[test]
fn a_dependency_that_finds_futures_by_type_never_takes_an_old_one_for_an_edited_one() {
    let (project, mut game) = started("storing");
    game.step(1);
    project.edit(MAIN, "        next_frame().await;\n        self.0 += steps;", "        let more = vec![steps; 9];\n        next_frame().await;\n        self.0 += more.iter().sum::<u32>();");
    project.edit(MAIN, "next_frame().await; 7", "let all = vec![8]; next_frame().await; all[0]");
    apply(&mut game);
    game.value("seen.clear();");
    game.step(2);
    assert_eq!(game.value("seen"), r#"["Pending", "Pending", "Ready((19, 3))", "Ready(8)"]"#);

    project.edit(MAIN, "async { let all", "(async || { let all");
    project.edit(MAIN, "all[0] }", "all[0] })()");
    game.reload().assert_fails("refused", &["the future that `storing` makes"]);
}
