//! A line means what it means in plain Rust, with the game's names in scope.

use expect_test::expect;

use crate::{check, start};

#[test]
fn the_last_expression_is_printed_without_being_moved() {
    check(
        &[
            "names",
            "names[0]",
            "*names[0]",
            "score;",
            "if score == 0 { 1 } else { 2 }",
            "struct Quiet; Quiet",
            "|| 1",
            "vec![1]",
            "let a = 1;",
            "fn f() {}",
            "return 4; 5",
            "Some(&names[1].clone())",
        ],
        expect![[r#"
            > names
            ["ada", "bo"]
            > names[0]
            "ada"
            > *names[0]
            "ada"
            > score;
            > if score == 0 { 1 } else { 2 }
            1
            > struct Quiet; Quiet
            <Quiet>
            > || 1
            <{closure}>
            > vec![1]
            [1]
            > let a = 1;
            > fn f() {}
            > return 4; 5
            4
            > Some(&names[1].clone())
            Some("bo")
        "#]],
    );
}

#[test]
fn an_exposed_name_is_a_place_everywhere() {
    check(
        &[
            "score += 2; let r: &mut u32 = &mut score; *r *= 2; score",
            r#"score += 1; format!("{score} {}", score + 1)"#,
            "let add = move |n| n + score; score = 0; add(1)",
            "macro_rules! twice { ($e:expr) => { $e; $e } } twice!(score += 3); score",
            "struct S { score: u32 } S { score }.score",
            "{ let score = score as f32 / 4.0; score }",
            "r#type",
            r#"heights[3] = 9; format!("{heights:?}").len() + heights[3] as usize"#,
            "self.reset_score(); (score, self.frames)",
        ],
        expect![[r#"
            > score += 2; let r: &mut u32 = &mut score; *r *= 2; score
            4
            > score += 1; format!("{score} {}", score + 1)
            "5 6"
            > let add = move |n| n + score; score = 0; add(1)
            6
            > macro_rules! twice { ($e:expr) => { $e; $e } } twice!(score += 3); score
            6
            > struct S { score: u32 } S { score }.score
            6
            > { let score = score as f32 / 4.0; score }
            1.5
            > r#type
            'w'
            > heights[3] = 9; format!("{heights:?}").len() + heights[3] as usize
            600009
            > self.reset_score(); (score, self.frames)
            (0, 0)
        "#]],
    );
}

#[test]
fn a_change_to_a_lent_name_outlasts_a_panic_and_an_error() {
    let (_folder, mut game) = start();
    game.eval(r#"names.push("cy".into()); panic!("{names:?}")"#).assert_fails("panic", &["cy"]);
    game.eval(r#"names.remove(0); println!("{names:?}"); None::<u8>?"#).assert_fails("error", &[]);
    assert_eq!(game.value("names"), r#"["bo", "cy"]"#);
}

#[test]
fn the_question_mark_takes_any_error_and_option() {
    check(
        &[
            r#"names.first()?.len() + "4".parse::<usize>()?"#,
            "names.get(9)?",
            r#"Err::<(), _>("plain text")?"#,
            "#[derive(Debug)] struct Odd(u8); Err::<(), _>(Odd(3))?",
            r#"let f = |s: &str| Some(s.parse::<u8>().ok()? + 1); (f("1"), f("x"))"#,
            r#"println!("{}", "x".parse::<u8>()?);"#,
        ],
        expect![[r#"
            > names.first()?.len() + "4".parse::<usize>()?
            7
            > names.get(9)?
            error: `?` met a `None`
            error: `?` met a `None`
              ┌─ line:1:1
              │
            1 │ names.get(9)?
              │ ^^^^^^^^^^^^^
            > Err::<(), _>("plain text")?
            error: plain text
            error: plain text
              ┌─ line:1:1
              │
            1 │ Err::<(), _>("plain text")?
              │ ^^^^^^^^^^^^^^^^^^^^^^^^^^^
            > #[derive(Debug)] struct Odd(u8); Err::<(), _>(Odd(3))?
            error: Odd(3)
            error: Odd(3)
              ┌─ line:1:34
              │
            1 │ #[derive(Debug)] struct Odd(u8); Err::<(), _>(Odd(3))?
              │                                  ^^^^^^^^^^^^^^^^^^^^^
            > let f = |s: &str| Some(s.parse::<u8>().ok()? + 1); (f("1"), f("x"))
            (Some(2), None)
            > println!("{}", "x".parse::<u8>()?);
            error: invalid digit found in string
            error: invalid digit found in string
              ┌─ line:1:16
              │
            1 │ println!("{}", "x".parse::<u8>()?);
              │                ^^^^^^^^^^^^^^^^^^
        "#]],
    );
}

#[test]
fn prints_reach_the_console_from_any_thread() {
    check(
        &[
            r#"print!("a"); eprint!("b"); std::println!("c"); eprintln!(); dbg!(score + 1)"#,
            r#"std::thread::spawn(|| println!("far")).join().unwrap();"#,
            r#"mod inner { pub fn f() { println!("deep") } } inner::f()"#,
            "(line!(), column!(), file!())",
        ],
        expect![[r#"
            > print!("a"); eprint!("b"); std::println!("c"); eprintln!(); dbg!(score + 1)
            | abc
            |
            | [line:1:61] score + 1 = 1
            1
            > std::thread::spawn(|| println!("far")).join().unwrap();
            | far
            > mod inner { pub fn f() { println!("deep") } } inner::f()
            | deep
            > (line!(), column!(), file!())
            (1, 11, "line")
        "#]],
    );
}

#[test]
fn overflow_is_checked() {
    let (_folder, mut game) = start();
    game.eval("score -= 1;").assert_fails("panic", &["overflow"]);
}

#[test]
fn the_games_prelude_wins_and_a_line_may_import_more() {
    check(
        &[
            "Color",
            "Vec2::X",
            "use std::collections::BTreeSet as Set; Set::from([2, 1])",
            "use std::f32::consts::*; PI",
            "fn f() -> u32 { next_id() } f()",
            "fastrand::Rng::with_seed(1).u8(3..4)",
        ],
        expect![[r#"
            > Color
            Color
            > Vec2::X
            Vec2(1.0, 0.0)
            > use std::collections::BTreeSet as Set; Set::from([2, 1])
            {1, 2}
            > use std::f32::consts::*; PI
            3.1415927
            > fn f() -> u32 { next_id() } f()
            2
            > fastrand::Rng::with_seed(1).u8(3..4)
            3
        "#]],
    );
}

#[test]
fn a_line_that_reads_a_file_is_compiled_each_time() {
    let (folder, mut game) = start();
    let file = folder.path().join("text");
    let line = format!("include_str!({file:?})");
    for text in ["one", "two"] {
        std::fs::write(&file, text).unwrap();
        assert_eq!(game.value(&line), format!("{text:?}"));
    }
}

#[test]
fn what_only_looks_like_a_name_or_a_nesting_is_none() {
    let (_folder, mut game) = start();
    for (line, value) in [
        (r#"self.reset_score(); format!("{{score}}")"#, r#""{score}""#),
        ("macro_rules! same { ($e:expr) => { $e } } self.reset_score(); same!(self.score)", "0"),
        (r#"use log::*; info!("{}", names.first()?); 1"#, "1"),
        ("use std::cmp::max as score; score(1, 2)", "2"),
        ("if score > 0 { return-1 } 2", "2"),
        (&format!("[{}].len()", "1<<2,".repeat(2100)), "2100"),
    ] {
        assert_eq!(game.value(line), value);
    }
}
