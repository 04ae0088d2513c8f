//! Errors are placed in the typed text, and the template never shows.

use expect_test::expect;

use crate::{check, start};

#[test]
fn errors_have_their_notes_and_suggestions() {
    check(
        &[
            "score = 1.5;",
            "scor + 1",
            "HashMap::<u8, u8>::new()",
            "names.pusg(1);",
            "let taken = names;",
            "fn f() -> u32 { score }",
            "let a = &mut names;\nnames.clear();\na.pop()",
            "frames",
        ],
        expect![[r#"
            > score = 1.5;
            compile_error: mismatched types
            error[E0308]: mismatched types
              ┌─ line:1:9
              │
            1 │ score = 1.5;
              │ -----   ^^^ expected `u32`, found floating-point number
              │ │
              │ expected due to the type of this binding
            > scor + 1
            compile_error: cannot find value `scor` in this scope
            error[E0425]: cannot find value `scor` in this scope
              ┌─ line:1:1
              │
            1 │ scor + 1
              │ ^^^^ not found in this scope
              │
              = help: the game has a similar name: `score`
            > HashMap::<u8, u8>::new()
            compile_error: cannot find type `HashMap` in this scope
            error[E0433]: cannot find type `HashMap` in this scope
              ┌─ line:1:1
              │
            1 │ HashMap::<u8, u8>::new()
              │ ^^^^^^^ use of undeclared type `HashMap`
              │
              = help: consider importing this struct:
                    use std::collections::HashMap;
            > names.pusg(1);
            compile_error: no method named `pusg` found for struct `Vec<String>` in the current scope
            error[E0599]: no method named `pusg` found for struct `Vec<String>` in the current scope
              ┌─ line:1:7
              │
            1 │ names.pusg(1);
              │       ^^^^
              │
              = help: there is a method `push` with a similar name:
                    names.push(1);
            > let taken = names;
            compile_error: cannot move out of `names` which is behind a mutable reference
            error[E0507]: cannot move out of `names` which is behind a mutable reference
              ┌─ line:1:13
              │
            1 │ let taken = names;
              │             ^^^^^ move occurs because `names` has type `Vec<String>`, which does not implement the `Copy` trait
              │
              = help: consider borrowing here:
                    let taken = &names;
              = help: consider cloning the value if the performance cost is acceptable:
                    let taken = names.clone();
            > fn f() -> u32 { score }
            compile_error: cannot find value `score` in this scope
            error[E0425]: cannot find value `score` in this scope
              ┌─ line:1:17
              │
            1 │ fn f() -> u32 { score }
              │                 ^^^^^ not found in this scope
              │
              = help: a function cannot see the game's names; pass `score` to it, or write a closure
            > let a = &mut names;
            names.clear();
            a.pop()
            compile_error: cannot borrow `names` as mutable more than once at a time
            error[E0499]: cannot borrow `names` as mutable more than once at a time
              ┌─ line:2:1
              │
            1 │ let a = &mut names;
              │         ---------- first mutable borrow occurs here
            2 │ names.clear();
              │ ^^^^^ second mutable borrow occurs here
            3 │ a.pop()
              │ - first borrow later used here
            > frames
            compile_error: cannot find value `frames` in this scope
            error[E0425]: cannot find value `frames` in this scope
              ┌─ line:1:1
              │
            1 │ frames
              │ ^^^^^^
              │
              = help: you might have meant to use the available field:
                    self.frames
              = help: the game has a similar name: `names`
        "#]],
    );
}

#[test]
fn errors_of_syntax_are_in_rustcs_words() {
    check(
        &["1 +", "let x = ;", "names.len(", "1 }", "\"open", "score = 1 score"],
        expect![[r#"
        > 1 +
        compile_error: expected expression, found the end of the line
        error: expected expression, found the end of the line
          ┌─ line:1:4
          │
        1 │ 1 +
          │    ^ expected expression
        > let x = ;
        compile_error: expected expression, found `;`
        error: expected expression, found `;`
          ┌─ line:1:9
          │
        1 │ let x = ;
          │         ^ expected expression
        > names.len(
        compile_error: this line contains an unclosed delimiter
        error: this line contains an unclosed delimiter
          ┌─ line:1:11
          │
        1 │ names.len(
          │          -^
          │          │
          │          unclosed delimiter
        > 1 }
        compile_error: unexpected closing delimiter: `}`
        error: unexpected closing delimiter: `}`
          ┌─ line:1:3
          │
        1 │ 1 }
          │   ^ unexpected closing delimiter
        > "open
        compile_error: unterminated double quote string
        error[E0765]: unterminated double quote string
          ┌─ line:1:1
          │
        1 │ "open
          │ ^^^^^
        > score = 1 score
        compile_error: expected one of `.`, `;`, `?`, `}`, or an operator, found `score`
        error: expected one of `.`, `;`, `?`, `}`, or an operator, found `score`
          ┌─ line:1:11
          │
        1 │ score = 1 score
          │           ^^^^^ expected one of `.`, `;`, `?`, `}`, or an operator
    "#]],
    );
}

#[test]
fn a_warning_does_not_stop_the_line() {
    check(
        &[r#""1".parse::<u8>(); let unused = 1; 2"#],
        expect![[r#"
            > "1".parse::<u8>(); let unused = 1; 2
            warning: unused `Result` that must be used
              ┌─ line:1:1
              │
            1 │ "1".parse::<u8>(); let unused = 1; 2
              │ ^^^^^^^^^^^^^^^^^
              │
              = note: this `Result` may be an `Err` variant, which should be handled
              = help: use `let _ = ...` to ignore the resulting value:
                    let _ = "1".parse::<u8>(); let unused = 1; 2
            2
        "#]],
    );
}

#[test]
fn a_panic_is_placed_in_the_text() {
    check(
        &[
            "let ö = \"東\";\tnames.get(5).unwrap()",
            "assert!(score > 1);",
            "score = 1;\nsideline_testbed::panic_in_the_game();",
            r#"resources.insert("f", (|| panic!("later")) as fn());"#,
            r#"resources.get::<fn()>("f")?()"#,
        ],
        expect![[r#"
            > let ö = "東";	names.get(5).unwrap()
            panic: panicked at line:1:27: called `Option::unwrap()` on a `None` value
            error: panicked: called `Option::unwrap()` on a `None` value
              ┌─ line:1:27
              │
            1 │ let ö = "東";   names.get(5).unwrap()
              │                              ^^^^^^
            > assert!(score > 1);
            panic: panicked at line:1:1: assertion failed: score > 1
            error: panicked: assertion failed: score > 1
              ┌─ line:1:1
              │
            1 │ assert!(score > 1);
              │ ^^^^^^
            > score = 1;
            sideline_testbed::panic_in_the_game();
            panic: panicked at line:2:1: the game's own bug
            error: panicked: the game's own bug
              ┌─ line:2:1
              │
            2 │ sideline_testbed::panic_in_the_game();
              │ ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
              │
              = note: it happened at tests/testbed/world/lib.rs:74:5
            > resources.insert("f", (|| panic!("later")) as fn());
            > resources.get::<fn()>("f")?()
            panic: panicked at line:1:1: later
            error: panicked: later
              ┌─ line:1:1
              │
            1 │ resources.get::<fn()>("f")?()
              │ ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
              │
              = note: it happened at 1:27 of the line `resources.insert("f", (|| panic!("later")) as fn());`
        "#]],
    );
}

#[test]
fn no_mistake_shows_the_template() {
    let (_folder, mut game) = start();
    for line in [
        "5?",
        "break",
        "score.await",
        "return score.nope",
        "resources = 1;",
        "let taken = resources;",
        r#"let taken = names; format!("{names:?}")"#,
        r#"self.reset_score(); format!("{score}")"#,
        "callbacks.push(Box::new(|| score += 1));",
        "std::thread::spawn(|| names.len());",
        r#"resources.insert("r", &draw);"#,
        "struct A; let n: u8 = A;",
        "let n: u8 = || 1;",
        "struct A; println!(\"{:?}\", A);",
        "struct A; Err::<(), _>(A)?",
        "struct A; dbg!(A);",
        "println!(\"{}\");",
        "println!(score);",
        "assert!(score);",
        "Vec::new()",
        "None?.nope()",
        "\"1\".parse().unwrap()",
        "use nothing::here;",
        "extern crate nothing;",
        "Self::nope()",
        "self._secret",
        "#[derive(Nope)] struct A;",
        "1 /// doc",
        "let x = 1",
        "nope!()",
        "{ let s = String::new(); &s }",
        "impl Clone for u8 {}",
        "draw.line(1, 2);",
    ] {
        let answer = game.eval(line);
        assert_eq!(answer.status, "compile_error", "{line}\n{answer}");
        let said = answer.to_string();
        for word in [
            "__sideline",
            "crate_root",
            "line-",
            "Flow",
            "Failed",
            "Failure",
            "Shown",
            "Attempt",
            "_run",
            "FnMut` closure",
        ] {
            assert!(!said.contains(word), "{line}\n{said}");
        }
    }
}

#[test]
fn a_suggestion_is_the_typed_text_mended() {
    let (_folder, mut game) = start();
    for (line, mended) in [
        ("if (score > 1) { score = 2; }", "if score > 1 { score = 2; }"),
        ("score = (15);", "score = 15;"),
        ("names.iter_mut().for_each(|name| name.pop());", "for_each(|name| { name.pop(); });"),
    ] {
        let answer = game.eval(line);
        assert!(answer.diagnostics[0].rendered.contains(mended), "{answer}");
    }
}
