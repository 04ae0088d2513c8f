//! What lasts from line to line.

use expect_test::expect;

use crate::{check, start, start_in};

#[test]
fn variables_last_unless_they_borrow_or_are_moved() {
    check(
        &[
            "let (mut hits, [word, _]) = (vec![1], [String::from(\"a\"), String::new()]); let first = &hits[0]; let name = &names[0];",
            "hits.push(2); hits[9]",
            "hits",
            "first",
            "word.push('b');",
            "let mut other = word;",
            "word",
            "drop(other); other = String::from(\"again\");",
            "let lazy = hits.clone().into_iter().map(|n| n + 1); let ids = hits.clone().into_iter();",
            "(format!(\"{other}\"), ids.len())",
            "lazy.count()",
            "let logged = sideline_testbed::LOGGED.lock().unwrap();",
            "log::info!(\"not blocked\"); logged.len()",
            "let score = 'x';",
            ":vars",
            ":forget score hit",
            ":forget score hits",
            "score",
            ":reset",
            ":vars",
        ],
        expect![[r#"
            > let (mut hits, [word, _]) = (vec![1], [String::from("a"), String::new()]); let first = &hits[0]; let name = &names[0];
            warning: `first` ends with this line: it borrows from the game or from its line; keep a clone, make a closure `move`, or reach its place without a call
            > hits.push(2); hits[9]
            panic: panicked at line:1:19: index out of bounds: the len is 2 but the index is 9
            error: panicked: index out of bounds: the len is 2 but the index is 9
              ┌─ line:1:19
              │
            1 │ hits.push(2); hits[9]
              │                   ^
            > hits
            [1, 2]
            > first
            compile_error: `first` is gone: it borrows from the game or from its line; keep a clone, make a closure `move`, or reach its place without a call
            error[E0425]: `first` is gone: it borrows from the game or from its line; keep a clone, make a closure `move`, or reach its place without a call
              ┌─ line:1:1
              │
            1 │ first
              │ ^^^^^ not found in this scope
            > word.push('b');
            compile_error: cannot borrow `word` as mutable, as it is not declared as mutable
            error[E0596]: cannot borrow `word` as mutable, as it is not declared as mutable
              ┌─ line:1:1
              │
            1 │ word.push('b');
              │ ^^^^ cannot borrow as mutable
              │
              = help: an earlier line declared it; `let mut word = word;` makes it mutable
            > let mut other = word;
            > word
            compile_error: `word` is gone: an earlier line moved it
            error[E0425]: `word` is gone: an earlier line moved it
              ┌─ line:1:1
              │
            1 │ word
              │ ^^^^ not found in this scope
            > drop(other); other = String::from("again");
            > let lazy = hits.clone().into_iter().map(|n| n + 1); let ids = hits.clone().into_iter();
            warning: `lazy` ends with this line: its type has no name that a later line could write; collect it, or box it as a `dyn`
            > (format!("{other}"), ids.len())
            ("again", 2)
            > lazy.count()
            compile_error: `lazy` is gone: its type has no name that a later line could write; collect it, or box it as a `dyn`
            error[E0425]: `lazy` is gone: its type has no name that a later line could write; collect it, or box it as a `dyn`
              ┌─ line:1:1
              │
            1 │ lazy.count()
              │ ^^^^ not found in this scope
            > let logged = sideline_testbed::LOGGED.lock().unwrap();
            warning: `logged` ends with this line: it holds a lock, which ends with its line so that the game is not kept waiting
            > log::info!("not blocked"); logged.len()
            compile_error: `logged` is gone: it holds a lock, which ends with its line so that the game is not kept waiting
            error[E0425]: `logged` is gone: it holds a lock, which ends with its line so that the game is not kept waiting
              ┌─ line:1:28
              │
            1 │ log::info!("not blocked"); logged.len()
              │                            ^^^^^^ not found in this scope
            > let score = 'x';
            warning: `score` now hides the game's; `:forget score` brings that back
            > :vars
            |   let mut hits: Vec<i32>
            |   let ids: IntoIter<i32>
            |   let mut other: String
            |   let score: char
            |   let name = &names[0]
            > :forget score hit
            error: nothing is named `hit`; did you mean `hits`?
            > :forget score hits
            > score
            0
            > :reset
            > :vars
            | There are none. What a line declares with `let`, `fn`, `use` and the like persists.
        "#]],
    );
}

#[test]
fn closures_last() {
    let (_folder, mut game) = start();
    for (line, value) in [
        (
            "let step = 3; let trim = |text: &str| text.trim().len(); let add = move |n: i32| n + step;",
            "",
        ),
        ("let mut total = 0; let mut count = move || { total += 1; total };", ""),
        (
            "let text = String::from(\"a\"); let get = move || text.clone(); let other = String::new(); let once = move || other;",
            "",
        ),
        (
            "([1].map(add), add(2), trim(&String::from(\" a \")), count(), get())",
            "([4], 5, 1, 1, \"a\")",
        ),
        ("(add(0), count(), get(), once())", "(3, 2, \"a\", \"\")"),
    ] {
        assert_eq!(game.value(line), value);
    }
}

#[test]
fn items_last_and_can_be_redefined() {
    check(
        &[
            "use std::{collections::BTreeSet as Set, fmt::Write}; const BASE: u32 = 1; fn half(n: u32) -> u32 { n / 2 + BASE }",
            "#[derive(Debug)] struct Loot { gold: u32, color: Color } let loot = Loot { gold: half(8), color: Color };",
            "impl Loot { fn rich(&self) -> bool { self.gold > 3 } fn gold(&self) -> u32 { self.gold } }",
            "impl Loot { fn rich(&self) -> bool { false } }",
            "trait Twice { fn twice(&self) -> u32; } impl Twice for u32 { fn twice(&self) -> u32 { 7 / self } }",
            "macro_rules! set { ($($x:expr),*) => { Set::from([score, $($x),*]) } }",
            "let mut text = String::new(); write!(text, \"{}\", loot.gold())?; (text, loot.rich(), set![1u32.twice()])",
            "score.twice()",
            "const BASE: u32 = 100;",
            "half(2)",
            "enum Way { Up } use Way::*;",
            "matches!(Up, Way::Up) && loot.gold == 5",
            ":vars",
            "struct Loot(u8);",
            "loot",
            "fn half(n: u32) -> u32 { nope }",
            ":forget BASE",
            "half(2)",
        ],
        expect![[r#"
            > use std::{collections::BTreeSet as Set, fmt::Write}; const BASE: u32 = 1; fn half(n: u32) -> u32 { n / 2 + BASE }
            > #[derive(Debug)] struct Loot { gold: u32, color: Color } let loot = Loot { gold: half(8), color: Color };
            > impl Loot { fn rich(&self) -> bool { self.gold > 3 } fn gold(&self) -> u32 { self.gold } }
            > impl Loot { fn rich(&self) -> bool { false } }
            > trait Twice { fn twice(&self) -> u32; } impl Twice for u32 { fn twice(&self) -> u32 { 7 / self } }
            > macro_rules! set { ($($x:expr),*) => { Set::from([score, $($x),*]) } }
            > let mut text = String::new(); write!(text, "{}", loot.gold())?; (text, loot.rich(), set![1u32.twice()])
            ("5", false, {0, 7})
            > score.twice()
            panic: panicked at line:1:1: attempt to divide by zero
            error: panicked: attempt to divide by zero
              ┌─ line:1:1
              │
            1 │ score.twice()
              │ ^^^^^^^^^^^^^
              │
              = note: it happened at 1:87 of the line `trait Twice { fn twice(&self) -> u32; } impl Twice for u32 { fn twice(&self) -> u32 { 7 / self } }`
            > const BASE: u32 = 100;
            > half(2)
            101
            > enum Way { Up } use Way::*;
            > matches!(Up, Way::Up) && loot.gold == 5
            true
            > :vars
            |   let loot: Loot
            |   const BASE
            |   struct Loot
            |   use std::collections::BTreeSet as Set
            |   trait Twice
            |   enum Way
            |   use Way::*
            |   use std::fmt::Write
            |   fn half
            |   impl Loot { gold }
            |   impl Loot { rich }
            |   impl Twice for u32
            |   macro_rules! set
            > struct Loot(u8);
            warning: the earlier `impl Loot { gold }` no longer compiles (attempted to take value of method `gold` on type `&Loot`), and is forgotten
            > loot
            compile_error: `loot` is gone: its type has been defined anew, or this line has an impl that could change it
            error[E0425]: `loot` is gone: its type has been defined anew, or this line has an impl that could change it
              ┌─ line:1:1
              │
            1 │ loot
              │ ^^^^ not found in this scope
            > fn half(n: u32) -> u32 { nope }
            compile_error: cannot find value `nope` in this scope
            error[E0425]: cannot find value `nope` in this scope
              ┌─ line:1:26
              │
            1 │ fn half(n: u32) -> u32 { nope }
              │                          ^^^^ not found in this scope
            > :forget BASE
            > half(2)
            compile_error: `half` is gone: the earlier `fn half` no longer compiles (cannot find value `BASE` in this scope); define it again
            error[E0425]: `half` is gone: the earlier `fn half` no longer compiles (cannot find value `BASE` in this scope); define it again
              ┌─ line:1:1
              │
            1 │ half(2)
              │ ^^^^ not found in this scope
        "#]],
    );
}

#[test]
fn a_static_is_one_for_all_lines_until_it_is_defined_again() {
    let (_folder, mut game) = start();
    let define = "use std::sync::atomic::{AtomicU8, Ordering::Relaxed}; static N: AtomicU8 = AtomicU8::new(0);";
    game.value(define);
    game.value(
        "fn next() -> u8 { static OWN: AtomicU8 = AtomicU8::new(0); OWN.fetch_add(1, Relaxed) }",
    );
    assert_eq!(game.value("(N.fetch_add(5, Relaxed), next())"), "(0, 0)");
    assert_eq!(game.value("[N.load(Relaxed), next()]"), "[5, 1]");
    game.value(define);
    assert_eq!(game.value("[N.load(Relaxed), next()]"), "[0, 2]");
}

#[test]
fn no_value_is_read_with_another_layout() {
    let (_folder, mut game) = start();
    let iterator = |item: &str| {
        format!(
            "impl Iterator for A {{ type Item = {item}; fn next(&mut self) -> Option<{item}> {{ None }} }}"
        )
    };
    let is_there = r#"resources.get::<std::iter::Peekable<A>>("a").is_ok()"#;
    game.value("struct A; const N: usize = 1; struct B([u8; N]);");
    game.value(&format!(r#"{{ {} resources.insert("a", A.peekable()); }}"#, iterator("u8")));
    assert_eq!(game.value(&format!("{{ {} {is_there} }}", iterator("u64"))), "false");

    game.value(&format!(
        r#"{} resources.insert("a", A.peekable()); resources.insert("b", B([0; N]));"#,
        iterator("u8")
    ));
    assert_eq!(game.value(is_there), "true");
    game.value(&iterator("u64"));
    assert_eq!(game.value(is_there), "false");
    assert_eq!(game.value(r#"resources.get::<B>("b").is_ok()"#), "true");
    game.value("const N: usize = 9;");
    assert_eq!(game.value(r#"resources.get::<B>("b").is_ok()"#), "false");
}

#[test]
fn what_a_line_does_not_reach_leaves_its_build_alone() {
    let (folder, mut game) = start();
    let lines =
        ["let mut n = 1u8; let name = &names[0]; fn one() -> u8 { 1 }", "n += one(); names.len()"];
    lines.iter().for_each(|line| _ = game.value(line));
    game.value("use std::fmt::Write; let other = 2; struct S; fn len() {} impl S { fn one() {} }");
    assert_eq!(game.eval(lines[1]).build, "cached");
    game.close();
    let mut game = start_in(&folder.path().join("cache"));
    assert_eq!(lines.map(|line| game.eval(line).build), ["cached"; 2]);
}

#[test]
fn a_type_is_told_without_running_anything() {
    check(
        &[
            "struct A; let a = vec![A];",
            ":type a.first()",
            ":type names.pop()",
            ":type score = 1;",
            ":type nope",
            "(names.len(), score)",
        ],
        expect![[r#"
            > struct A; let a = vec![A];
            > :type a.first()
            | Option<&A>
            > :type names.pop()
            | Option<String>
            > :type score = 1;
            | ()
            > :type nope
            compile_error: cannot find value `nope` in this scope
            error[E0425]: cannot find value `nope` in this scope
              ┌─ line:1:1
              │
            1 │ nope
              │ ^^^^ not found in this scope
            > (names.len(), score)
            (2, 0)
        "#]],
    );
}
