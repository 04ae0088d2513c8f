//! Names for places in the game.

use crate::declarations::check_values;
use crate::start;

#[test]
fn a_place_is_looked_up_anew_wherever_its_name_is_used() {
    let (_folder, mut game) = start();
    check_values(
        &mut game,
        &[
            (
                "let first = &mut names[0]; let (points, top) = (&mut self.score, &mut heights[0..2]); let ref all = *self;",
                "",
            ),
            ("names.insert(0, \"cy\".into()); names.reserve(9000);", ""),
            (
                "first.push('!'); *points += 2; top[1] = 4; (names[0].clone(), score, all.score, heights[1])",
                "(\"cy!\", 2, 2, 4)",
            ),
            (
                "format!(\"{first} {points} {score} {top:?} {}\", names.len())",
                "\"cy! 2 2 [0, 4] 3\"",
            ),
            (
                "{ let names = 1; let mut take = move || first.pop(); (take(), names) }",
                "(Some('!'), 1)",
            ),
            ("let text: &str = &*first; let same = text;", ""),
            ("names[0] = \"di\".into(); same", "\"di\""),
            ("next_frame().await; *points = text.len() as u32 + 5;", ""),
        ],
    );
    game.step(1);
    assert_eq!(game.value("score"), "7");
    game.eval("all.score = 1;").assert_fails("compile_error", &["`&` reference"]);
    game.eval("names.clear(); first.len()").assert_fails("panic", &["out of bounds"]);
    assert!(game.eval(":vars").output.contains("let first = &mut names[0]\n"));
    game.value(":forget first");
    game.eval("first").assert_fails("compile_error", &["cannot find"]);
    check_values(&mut game, &[("let points = 'x';", ""), ("points", "'x'")]);
}

#[test]
fn an_index_keeps_the_value_that_it_had() {
    let (_folder, mut game) = start();
    check_values(
        &mut game,
        &[
            ("let mut at = 1; let name = &mut names[at]; at = 0;", ""),
            ("let part = &name[at..];", ""),
            ("let name = &names[at]; at = 9;", ""),
            ("(name, part)", "(\"ada\", \"bo\")"),
        ],
    );
    game.eval("let name = &names[at];").assert_fails("panic", &[]);
    assert_eq!(game.value("name"), "\"ada\"");
    assert!(!game.eval(":vars").output.contains("sideline"));
}

#[test]
fn a_call_is_never_repeated() {
    let (_folder, mut game) = start();
    for line in [
        "let it = &names[next_id() as usize % 2];",
        "let it = &mut names.iter_mut().next().unwrap();",
    ] {
        assert!(game.eval(line).diagnostics[0].message.contains("`it` ends with this line"));
        game.eval("it").assert_fails("compile_error", &["`it` is gone"]);
    }
}

#[test]
fn a_place_is_borrowed_only_as_far_as_it_is_used_and_its_name_never_moves() {
    let (_folder, mut game) = start();
    game.value("let all = &mut names; let points = &mut score;");
    check_values(
        &mut game,
        &[
            ("all.iter().map(|name| name.len() + all.len()).count()", "2"),
            ("{ let read = || *points + 1; read() }", "1"),
            (r#"*points += 2; format!("{points} {} {}", points, points)"#, r#""2 2 2""#),
        ],
    );
    game.value("let mut first = &names[0]; let mut second = &names[1]; let mut rest = &names[..];");
    assert!(
        game.eval("matches!(first.as_str(), \"a\") || matches!(points, 1)").diagnostics.is_empty()
    );
    for line in ["std::mem::swap(&mut first, &mut second);", "first = second;"] {
        assert!(game.eval(line).to_string().contains("`first` names a place"), "{line}");
    }
    assert_eq!(game.eval("rest.split_off_first();").status, "compile_error");
    let moved = game.eval("let mut rest = &names[..]; rest.split_off_first();");
    assert!(moved.to_string().contains("`rest` ends with this line"), "{moved}");
}
