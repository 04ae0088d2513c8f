//! Slips at the prompt. The game outlives each.

use expect_test::expect;
use sideline_harness::Game;
use sideline_harness::processes::{resident_kb, wait_for};
use tempfile::TempDir;

use crate::{check, start};

fn start_impatient() -> (TempDir, Game) {
    let (folder, mut game) = start();
    game.value(":timeout 50ms");
    (folder, game)
}

#[test]
fn endless_loops_are_interrupted_wherever_they_are_written() {
    let (_folder, mut game) = start_impatient();
    for line in [
        "score = 9; loop {}",
        "while score > 0 {}",
        "'again: while { if score > 0 { continue 'again } true } {}",
        "for _ in std::iter::repeat(()) {}",
        "for _ in 0..u64::MAX {}",
        "(0u64..).find(|n| n % 2 == 2)",
        "fn spin() { loop {} } spin()",
        "struct S; impl Iterator for S { type Item = (); fn next(&mut self) -> Option<()> { Some(()) } } S.last()",
        r#"println!("{}", { while score > 0 {} 1 })"#,
        "assert!((0u64..).all(|_| true))",
        "vec![|| while true {}][0]()",
        "macro_rules! spin { () => { loop {} } } spin!()",
        "macro_rules! forever { ($b:block) => { loop $b } } forever!({}); assert!(true);",
        "macro_rules! any { ($e:expr) => { $e } } any!((0u64..).find(|_| false))",
        r#"use log::info; info!(target: "ai", "{:?}", (0u64..).find(|_| false));"#,
        r#"use std::panic; panic!("{:?}", (0u64..).find(|_| false));"#,
        "loop { let _ = std::panic::catch_unwind(|| loop {}); }",
        "std::thread::scope(|scope| { scope.spawn(|| loop {}); })",
        "struct D; impl Drop for D { fn drop(&mut self) { loop {} } } let _d = (D, D); loop {}",
    ] {
        game.eval(line).assert_fails("interrupted", &["0.05 s", ":timeout"]);
    }
    assert_eq!(game.value("score"), "9");
}

#[test]
fn endless_recursion_is_interrupted() {
    let (_folder, mut game) = start();
    for line in [
        "fn down(n: u64) -> u64 { down(n + 1) + 1 } down(0)",
        "fn down() -> u8 { let big = [1; 300_000]; down() + big[9] } down()",
        "struct F<'a>(&'a dyn Fn(&F)); let f = F(&|f| f.0(f)); f.0(&f)",
        r#"struct A; impl std::fmt::Debug for A { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "{self:?}") } } A"#,
        "struct D; impl Drop for D { fn drop(&mut self) { let _next = D; } } drop(D)",
    ] {
        game.eval(line).assert_fails("interrupted", &["stack"]);
    }
    let on_a_thread = game.eval("fn down() { down() } std::thread::spawn(down).join().is_err()");
    assert_eq!(on_a_thread.value.as_deref(), Some("true"));
    assert!(on_a_thread.output.contains("overflow the stack"), "{on_a_thread}");
}

#[test]
fn a_stored_closure_outlives_its_lines_deadline() {
    let (_folder, mut game) = start_impatient();
    let line = r#"callbacks.push(Box::new(|| for n in 0..2 { print!("{n}") })); loop {}"#;
    game.eval(line).assert_fails("interrupted", &[]);
    assert_eq!(game.step(2).output, "0101");
    assert_eq!(game.eval("callbacks[0]()").output, "01");
}

#[test]
fn an_interruption_and_a_refusal_show_their_place() {
    check(
        &[
            ":timeout 0.05",
            "let n = 1;\nwhile n > 0 {}",
            ":timeout soon",
            "Box::leak(Box::new(1))",
            ":unsafe on",
            "Box::leak(Box::new(1))",
            ":unsafe off",
            "Box::leak(Box::new(1))",
        ],
        expect![[r#"
            > :timeout 0.05
            | A line is interrupted after 0.05 s.
            > let n = 1;
            while n > 0 {}
            interrupted: interrupted at line:2:14: it ran for more than 0.05 s; `:timeout` sets the limit
            error: interrupted: it ran for more than 0.05 s; `:timeout` sets the limit
              ┌─ line:2:14
              │
            2 │ while n > 0 {}
              │              ^
            > :timeout soon
            error: write a time above zero, as in `:timeout 5` or `:timeout 250ms`, or `:timeout off`
            > Box::leak(Box::new(1))
            refused: `leak` leaks memory or a lock; type `:unsafe on` first if you mean it
            error: `leak` leaks memory or a lock; type `:unsafe on` first if you mean it
              ┌─ line:1:6
              │
            1 │ Box::leak(Box::new(1))
              │      ^^^^
            > :unsafe on
            | `unsafe`, leaks and ending the process are allowed.
            > Box::leak(Box::new(1))
            1
            > :unsafe off
            | `unsafe`, leaks and ending the process are refused.
            > Box::leak(Box::new(1))
            refused: `leak` leaks memory or a lock; type `:unsafe on` first if you mean it
            error: `leak` leaks memory or a lock; type `:unsafe on` first if you mean it
              ┌─ line:1:6
              │
            1 │ Box::leak(Box::new(1))
              │      ^^^^
        "#]],
    );
}

#[test]
fn panics_in_debug_and_drop_are_reported() {
    let (_folder, mut game) = start();
    let bomb = r#"struct D; impl Drop for D { fn drop(&mut self) { panic!("in drop") } }"#;
    game.eval(&format!("{bomb} D")).assert_fails("panic", &["in drop"]);
    game.eval(&format!("{bomb} std::panic::panic_any(D)")).assert_fails("panic", &["not text"]);
    let both = game.eval(&format!(r#"{bomb} let _d = D; panic!("first")"#));
    both.assert_fails("panic", &["first"]);
    assert!(both.output.contains("in drop"), "{both}");
    game.eval(r#"std::fmt::from_fn(|_| panic!("in fmt"))"#).assert_fails("panic", &["in fmt"]);
    game.value(&format!(r#"{bomb} resources.insert("a", D); resources.insert("b", D);"#));
    assert!(game.close().success());
}

#[test]
fn a_fmt_that_does_not_end_gives_up_inside_a_panics_message() {
    let (_folder, mut game) = start_impatient();
    for body in [r#"write!(f, "{self:?}")"#, "loop {}"] {
        let debug =
            format!("fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{ {body} }}");
        let line =
            format!("struct A; impl std::fmt::Debug for A {{ {debug} }} Err::<(), _>(A).unwrap()");
        game.eval(&line).assert_fails("panic", &["unwrap"]);
    }
}

#[test]
fn the_games_hook_sees_the_games_panics_and_no_others() {
    let (_folder, mut game) = start();
    let seen = "sideline_testbed::PANICS_SEEN.load(std::sync::atomic::Ordering::Relaxed)";
    game.eval("panic!()");
    let spawned = game.eval(r#"std::thread::spawn(|| None::<u8>.expect("far")).join().is_err()"#);
    assert!(spawned.status == "ok" && spawned.output.contains("far"), "{spawned}");
    assert_eq!(game.value(seen), "0");
    game.value("sideline_testbed::panic_on_a_thread_of_the_game();");
    wait_for(|| (game.value(seen) == "1").then_some(()));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads /proc")]
fn floods_are_cut_and_cost_no_memory() {
    let (_folder, mut game) = start();
    game.value(":timeout 0.5");
    game.value("1");
    let before = resident_kb(game.id());
    let flood = game.eval(r#"let row = "spam".repeat(9999); loop { println!("{row}") }"#);
    assert!(flood.output.len() < 1 << 20 && flood.output.contains("output cut"));
    let huge = game.value(r#"std::fmt::from_fn(|f| loop { f.write_str("spam")? })"#);
    assert!(huge.len() < 20_000 && huge.contains("cut at"));
    assert!(resident_kb(game.id()) < before + 20_000);
}
