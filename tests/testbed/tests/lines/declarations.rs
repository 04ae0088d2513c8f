//! Whatever a line declares either lasts, or its reply says that it does not.

use sideline_harness::Game;

use crate::{start, start_in};

/// Each line must succeed without a warning, and give that value.
#[track_caller]
pub fn check_values(game: &mut Game, steps: &[(&str, &str)]) {
    for (line, value) in steps {
        let answer = game.eval(line);
        assert!(answer.status == "ok" && answer.diagnostics.is_empty(), "{line}\n{answer}");
        assert_eq!(answer.value.unwrap_or_default(), *value, "{line}");
    }
}

#[test]
fn items_of_every_kind_last() {
    let (folder, mut game) = start();
    let file = folder.path().join("module.rs");
    std::fs::write(&file, "pub fn seven() -> u8 { 7 }").unwrap();
    game.value(":unsafe on");
    check_values(
        &mut game,
        &[
            ("extern crate log as records; extern crate alloc;", ""),
            ("fn text() -> alloc::string::String { records::Level::Warn.to_string() }", ""),
            ("text()", "\"WARN\""),
            (&format!("#[path = {file:?}] mod file;"), ""),
            ("file::seven()", "7"),
            ("#[cfg(true)] fn on() -> u8 { 1 } #[cfg(false)] fn on() -> u8 { 2 }", ""),
            (
                "#[cfg(false)] fn on() -> u8 { 3 } #[cfg(false)] let names = 1; #[cfg(false)] use a::b;",
                "",
            ),
            ("fn twice(n: u8) -> u8 { n * 2 } #[test] fn t() {} #[cfg(test)] mod tests {}", ""),
            ("(twice(on()), names.len())", "(2, 2)"),
            (
                r#"unsafe extern "C" { safe fn abs(n: i32) -> i32; safe fn toupper(c: i32) -> i32; }"#,
                "",
            ),
            ("(abs(-1), toupper(97))", "(1, 65)"),
            ("struct A; const _: () = { impl A { pub fn one() -> u8 { 1 } } };", ""),
            ("A::one()", "1"),
        ],
    );
}

#[test]
fn items_that_a_macro_declares_last() {
    let (_folder, mut game) = start();
    check_values(
        &mut game,
        &[
            (
                "macro_rules! monster { ($name:ident, $hp:expr) => { #[derive(Debug)] struct $name { hp: u32 } \
                 impl $name { fn new() -> Self { Self { hp: $hp * 2 } } fn spin() { loop {} } } } }",
                "",
            ),
            ("monster!(Troll, 1 + 2);", ""),
            ("let troll = Troll::new();", ""),
            ("troll.hp", "6"),
            (
                "macro_rules! many { () => {}; ($a:ident $($r:ident)*) => { monster!($a, 1); many!($($r)*); } } many!(A B)",
                "",
            ),
            ("(A::new(), B::new())", "(A { hp: 2 }, B { hp: 2 })"),
            (
                "macro_rules! each { ($($i:item)*) => { $($i)* } } each! { fn one() -> u8 { 1 } const TWO: u8 = 2; }",
                "",
            ),
            (
                "macro_rules! var { ($n:ident = $e:expr) => { let mut $n = $e; } } var!(n = 4u8);",
                "",
            ),
            ("n += one() + TWO; n", "7"),
            ("macro_rules! twice { ($($t:tt)*) => { $($t)* * 2 } }", ""),
            (
                "macro_rules! make { ($t:ty, $e:expr) => { fn made() -> ($t, u8) { ($t::new(), twice!($e)) } } } make!(Vec<u8>, 1 + 2);",
                "",
            ),
            ("made()", "([], 6)"),
            ("cfg_select! { _ => { pub fn chosen() -> u8 { 5 } } }", ""),
            ("chosen()", "5"),
            (
                "sideline_testbed::unit_struct!(pub Rock); struct Own; sideline_testbed::count_in!(Own, u8);",
                "",
            ),
            ("(Rock, Own.next())", "(Rock, None)"),
            (":timeout 100ms", ""),
        ],
    );
    game.eval("Troll::spin()").assert_fails("interrupted", &[]);
    game.eval("monster!(Bad, nope);").assert_fails("compile_error", &["`nope`"]);
}

#[test]
fn variables_of_every_nameable_type_last() {
    let (_folder, mut game) = start();
    game.value("struct r#match(u8); let N = 4;");
    check_values(
        &mut game,
        &[
            (
                "mod loot { mod r#in { mod gem { pub struct Ruby(pub u8); } pub use gem::Ruby; } pub use r#in::Ruby as Red; }",
                "",
            ),
            ("let prize = vec![loot::Red(2)];", ""),
            ("prize[0].0", "2"),
            (
                "let shown: &'static (dyn std::fmt::Debug + Sync) = &2; let error: Box<dyn std::error::Error + Send + Sync> = \"x\".into();",
                "",
            ),
            (
                "let read: Box<dyn Fn(&u8) -> u8 + Send> = Box::new(|n| *n); let fixed: fn(&'static str) -> usize = |s| s.len();",
                "",
            ),
            ("(shown, &error, read(&3), fixed(\"a\"), N)", "(2, \"x\", 3, 1, 4)"),
        ],
    );
    game.value("let r#fn = r#match(3);");
    assert_eq!(game.value("r#fn.0"), "3");
}

#[test]
fn a_variable_without_a_value_can_be_given_one_of_its_type() {
    let (_folder, mut game) = start();
    check_values(
        &mut game,
        &[
            (
                "let mut bag = vec![1u8]; let mut own = String::new(); drop(own); let later: u16;",
                "",
            ),
            ("let taken = bag;", ""),
            ("if score > 0 { bag = vec![]; }", ""),
        ],
    );
    game.eval("bag.len()").assert_fails("compile_error", &["`bag` is gone", "moved"]);
    game.eval("bag = 5;").assert_fails("compile_error", &["mismatched types"]);
    check_values(
        &mut game,
        &[
            ("(bag, own) = (vec![255], 'a'.into()); later = 300;", ""),
            ("(bag[0].wrapping_add(1), &taken, &own, later)", "(0, [1], \"a\", 300)"),
        ],
    );
    game.eval("later = 1;").assert_fails("compile_error", &["not declared as mutable"]);
}

#[test]
fn what_cannot_last_says_so_when_it_is_declared() {
    let (_folder, mut game) = start();
    for (line, said) in [
        ("let first = names.first();", "`first` ends with this line: it borrows"),
        ("let lazy = (0..3).map(|n| n);", "`lazy` ends with this line: its type has no name"),
        (
            "fn back() -> impl Iterator { (0..3).rev() } let hidden = back();",
            "`hidden` ends with this line: its type",
        ),
        ("let function = back;", "`function` ends with this line: its type"),
        (
            "let log = sideline_testbed::LOGGED.lock().unwrap();",
            "`log` ends with this line: it holds a lock",
        ),
        (
            "let lock = std::sync::Mutex::new(1); let _held = lock.lock();",
            "`lock` ends with this line: another",
        ),
        (
            "let early = 1; if score == 0 { return }",
            "`early` ends with this line: the line has returned",
        ),
        ("let late = 1; next_frame().await;", "`late` ends with this line: its line awaits"),
        ("mod both {} fn both() {}", "two of them are named `both`"),
        (
            "macro_rules! mixed { ($n:ident) => { struct $n; score += 1; } } mixed!(M);",
            "it writes statements too",
        ),
        (
            "macro_rules! own { ($e:expr) => { fn f() { let back = 1; $e; } } } own!(back());",
            "use the name `back`",
        ),
        (
            "macro_rules! count { () => {{ static N: u8 = 1; N }} } fn g() -> u8 { count!() }",
            "in `fn g` starts again",
        ),
        ("sideline_testbed::unit_struct!(Stone);", "it keeps `Stone` private"),
    ] {
        // The second run takes another way, since nothing is built for it.
        for _ in 0..2 {
            let answer = game.eval(line);
            let is_said = answer
                .diagnostics
                .iter()
                .any(|it| it.level == "warning" && it.message.contains(said));
            assert!(answer.status == "ok" && is_said, "{line}\n{answer}");
        }
    }
}

#[test]
fn statics_and_thread_locals_keep_their_state_and_constant_ones_follow_their_parts() {
    let (_folder, mut game) = start();
    check_values(
        &mut game,
        &[
            (
                "use std::{cell::Cell, sync::{LazyLock, Mutex}}; fn step() -> u8 { 1 } const K: u8 = 1;",
                "",
            ),
            (
                "thread_local! { static TOP: Cell<u8> = const { Cell::new(K) }; #[cfg(false)] static NO: u8 = 1 }",
                "",
            ),
            (
                "fn inner() -> u8 { thread_local!(static N: Cell<u8> = Cell::new(0)); N.set(N.get() + step()); N.get() }",
                "",
            ),
            (
                "mod m { std::thread_local!(pub static N: super::Cell<u8> = super::Cell::new(super::step())); }",
                "",
            ),
            (
                "static ROLLS: LazyLock<Mutex<Vec<u8>>> = LazyLock::new(|| Mutex::new(vec![step(), K]));",
                "",
            ),
            (
                "struct C; impl C { fn up() -> u8 { static N: Mutex<u8> = Mutex::new(K); let mut n = N.lock().unwrap(); *n += 1; *n } fn other() {} }",
                "",
            ),
            (
                "fn own() -> usize { struct Own(u8); static ALL: Mutex<Vec<Own>> = Mutex::new(vec![]); let mut all = ALL.lock().unwrap(); all.push(Own(step())); all.len() } own()",
                "1",
            ),
            ("static PLAIN: (u8, fn() -> u8) = (K, step);", ""),
            (
                "TOP.set(5); m::N.set(6); ROLLS.lock().unwrap().push(7); (inner(), C::up(), PLAIN.0)",
                "(1, 2, 1)",
            ),
            ("fn step() -> u8 { 10 } const K: u8 = 20; impl C { fn other() { step(); } }", ""),
            (
                "(TOP.get(), m::N.get(), ROLLS.lock().unwrap().clone(), inner(), C::up())",
                "(5, 6, [1, 1, 7], 11, 3)",
            ),
            ("own()", "2"),
            ("(PLAIN.0, PLAIN.1(), std::thread::spawn(inner).join().unwrap())", "(20, 10, 10)"),
            (
                "struct T(u8); static HELD: Mutex<Vec<T>> = Mutex::new(vec![]); HELD.lock().unwrap().push(T(1));",
                "",
            ),
            ("struct T(String);", ""),
        ],
    );
    let answer = game.eval("HELD.lock().unwrap().len()");
    assert_eq!(answer.value.as_deref(), Some("0"));
    assert!(answer.diagnostics[0].message.contains("`HELD` starts again"), "{answer}");
}

#[test]
fn an_item_that_reads_a_file_is_never_stale() {
    let (folder, mut game) = start();
    let file = folder.path().join("wave one.txt");
    let declare = format!(
        "macro_rules! read {{ () => {{ include_str!({file:?}) }} }} \
         fn wave() -> &'static str {{ read!() }} struct Other(u8); let other = Other(1);"
    );
    for (text, restarts) in [("bats", false), ("wolves", true)] {
        std::fs::write(&file, text).unwrap();
        if restarts {
            game.close();
            game = start_in(&folder.path().join("cache"));
        }
        game.value(&declare);
        for text in [text.to_owned(), text.to_uppercase()] {
            std::fs::write(&file, &text).unwrap();
            assert_eq!(game.value("(wave(), other.0)"), format!("({text:?}, 1)"));
            assert_eq!(game.value("read!()"), format!("{text:?}"));
        }
    }
}

#[test]
fn an_error_about_a_file_ends_when_the_file_is_mended() {
    let (folder, mut game) = start();
    let file = folder.path().join("late.rs");
    let line = format!("#[path = {file:?}] mod late; late::N");
    assert_eq!(game.eval(&line).status, "compile_error");
    std::fs::write(&file, "pub const N: u8 = true;").unwrap();
    assert!(game.eval(&line).to_string().contains("mismatched types"));
    std::fs::write(&file, "pub const N: u8 = 3;").unwrap();
    assert_eq!(game.value(&line), "3");
}

#[test]
fn values_as_large_as_plain_rust_allows_last() {
    let (_folder, mut game) = start();
    check_values(
        &mut game,
        &[
            ("let mut a = [[0f32; 1000]; 1000]; a[3][3] = 2.0;", ""),
            ("let mut b = [[0f32; 1000]; 1000]; let c = a;", ""),
            ("b = c; a[3][3] + b[3][3] + c[3][3]", "6.0"),
            ("next_frame().await; score = c[3][3] as u32;", ""),
        ],
    );
    game.step(1);
    assert_eq!(game.value("score"), "2");
}

#[test]
fn an_inner_macro_does_not_see_inside_a_fragment() {
    let (_folder, mut game) = start();
    game.value(
        "macro_rules! kind { (1) => { 1 }; (u8) => { 2 }; ($name:ident) => { 3 }; ($other:tt) => { 4 } } \
         macro_rules! kinds { ($one:expr, $byte:ty, $word:expr) => { \
             const KINDS: [u8; 3] = [kind!($one), kind!($byte), kind!($word)]; } }",
    );
    game.value("kinds!(1, u8, word);");
    assert_eq!(game.value("KINDS"), "[4, 4, 4]");
}
