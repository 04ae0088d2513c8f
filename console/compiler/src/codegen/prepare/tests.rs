//! Tests the source that is generated for a line, without a game and without rustc.

use expect_test::{Expect, expect};

use super::*;

fn attempts(source: &str) -> Vec<Arc<Generated>> {
    let typed = Typed { source: source.into(), ..Typed::default() };
    let (game, (adjustments, spellings, answers)) = (&GameInfo::for_tests(), &Default::default());
    match prepare(&typed, Knowledge { game, adjustments, spellings, answers }) {
        Prepared::Code(attempts) => attempts,
        _ => panic!("`{source}` is not code"),
    }
}

/// Compares the typed text as rustc sees it, after the names that are lent.
fn check(source: &str, expected: Expect) {
    let generated = attempts(source).pop().unwrap();
    let file = &generated.file;
    let lent =
        file.split_once("lend!(").map_or("", |(_, rest)| rest.split_inclusive(']').next().unwrap());
    let line = (0..file.len()).filter(|&at| generated.map.typed(at..at + 1).is_some());
    let line = String::from_utf8(line.map(|at| file.as_bytes()[at]).collect()).unwrap();
    expected.assert_eq(
        &format!("{lent}{line}").replace(" __sideline_check!(); ", "✓").replace("__sideline", "$"),
    );
}

#[test]
fn an_exposed_name_is_its_field() {
    check("score += 1;", expect!["self.score += 1;"]);
    check(
        "S { score, a: draw.score }",
        expect!["$_show!(S { score: self.score, a: $.draw.score });"],
    );
    check(r#"println!("{a}", a = score);"#, expect![[r#"println!("{a}", a = self.score);"#]]);
    check("vec![score; score];", expect!["vec![self.score; self.score];"]);
}

#[test]
fn bindings_shadow_as_in_rust() {
    check("{ let score = score; score };", expect!["{ let score = self.score; score };"]);
    check(
        "if let Some(score) = f(score) { score } else { score };",
        expect!["if let Some(score) = f(self.score) { score } else { self.score };"],
    );
    check("for score in score { score; };", expect!["for score in self.score {✓ score; };"]);
    check(
        "match score { A(score) if score > 1 => score, _ => score };",
        expect!["match self.score { A(score) if score > 1 => score, _ => self.score };"],
    );
    check(
        "f(|score| score, matches!(score, A(score) if score > 1), score);",
        expect![
            "f(|score|  {✓(score) }, matches!(self.score, A(score) if score > 1), self.score);"
        ],
    );
    check("fn f() { score } score;", expect!["fn f() {✓ score } self.score;"]);
}

#[test]
fn a_name_is_lent_where_only_a_variable_will_do() {
    check(
        r#"f(score, format!("{score}"), draw);"#,
        expect![[r#"[r#score = self.r#score; ]f(score, format!("{score}"), $.draw);"#]],
    );
    check("f(move || score);", expect!["[r#score = self.r#score; ]f(move ||  {✓(score) });"]);
    check("mine!(score);", expect!["[r#score = self.r#score; ]mine!(score);"]);
    check(
        r#"{ let score = 1; format!("{score}") };"#,
        expect![[r#"{ let score = 1; format!("{score}") };"#]],
    );
}

#[test]
fn question_marks_and_returns_of_the_line_itself_are_rewritten() {
    check("a?.b(|| c?)?", expect!["$_show!( $_try!( $_try!(a).b(||  {✓(c?) })));"]);
    check(
        "if a { return } else { return(1) };",
        expect!["if a { return $_finish!() } else { return $_finish!((1)) };"],
    );
}

#[test]
fn macros_quote_the_text_as_typed() {
    check(
        "assert!(score > 1);",
        expect![[r#"assert!(self.score > 1, "{}", "assertion failed: score > 1");"#]],
    );
    check(
        "std::dbg!(score, 2);",
        expect![[r#"dbg!(@["[line:1:1] score", "[line:1:1] 2"] self.score, 2);"#]],
    );
}

#[test]
fn typed_text_is_never_taken_for_a_slot() {
    check(r#""{{hash}} {{line}} {{after}}";"#, expect![[r#""{{hash}} {{line}} {{after}}";"#]]);
}

#[test]
fn loops_closures_and_functions_are_checked_but_no_constant() {
    check(
        "loop {} while a {} for a in b {};",
        expect!["loop {✓} $.statement = 1; while a {✓} $.statement = 2; for a in b {✓};"],
    );
    check(
        "fn f() { vec![|| 1]; } const fn g() { loop {} } const A: F = || [0; loop {}];",
        expect![
            "fn f() {✓ vec![||  {✓(1) }]; } const fn g() { loop {} } const A: F = ||  {✓([0; loop {}]) };"
        ],
    );
    check(
        "impl Drop for A { fn drop(&mut self) { #![allow(a)] } }",
        expect![
            "impl Drop for A { fn drop(&mut self) { #![allow(a)] crate::$_runtime::watch::shield(|| {✓ }) } }"
        ],
    );
}

#[test]
fn only_literals_that_rustc_does_not_reason_about_are_parameters() {
    for (source, expected) in [
        (r#"score += 2; f(-1.5, true, "a", 'c')"#, r#"2 -1.5 true "a""#),
        ("score / 2 + score / 0 + (score << 3)", "2"),
        ("let a = 255; let b = 1.0; (a + 1, b + 2.0)", "1.0 2.0"),
        ("let mut score = g.f(); score = 255; score + 1", ""),
        ("([1; 2], a.0, a[3], &4, 5 as u8, matches!(6, 7), f::<8>())", "1 6"),
        (r#"println!("{}", 1); panic!("{}", 2)"#, "1"),
        ("a.map(|x| x.f(1)); f(move || 2); f(|| 3); fn f() { 4 }", "1 2"),
        ("f(1); mine!(2)", ""),
    ] {
        let first = attempts(source).remove(0);
        let literals = first.shape.iter().flat_map(|shape| &shape.parameters);
        let found: Vec<&str> = literals.map(|literal| &source[literal.range.clone()]).collect();
        assert_eq!(found.join(" "), expected, "{source}");
    }
}

#[test]
fn a_shape_leaves_out_only_what_cannot_matter() {
    let shape = |source| attempts(source)[0].shape.as_ref().map(|shape| shape.key);
    assert_eq!(shape("a=-1.0;&b").unwrap(), shape("a = /* c */ 2e3 ;\n& b").unwrap());
    for (one, other) in
        [("a && b", "a & &b"), ("f(1)", "f(1.0)"), ("f(1u8)", "f(1)"), ("&mut a", "&muta")]
    {
        assert_ne!(shape(one), shape(other));
    }
    for exact in ["dbg!(1)", "assert!(a)", "struct A;", "#[a] f()", "1 +\u{a0}2", "return\"a\""] {
        assert_eq!(shape(exact), None, "{exact}");
    }
}
