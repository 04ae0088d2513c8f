//! Decides what is to be done with a typed text.

use std::ops::Range;
use std::sync::Arc;

use syn::Stmt;

use super::edits::Edits;
use super::generate::{Generated, Plan};
use super::macros::KnownMacros;
use super::parse::{self, Malformed};
use super::rewrite::rewrite;
use super::shape::{self, Shape};
use super::tokens::{Placed, flatten};
use super::{RESERVED_PREFIX, caution, checks, limits, parameters};
use crate::blueprint::Blueprint;

/// A text, and all else of the console's state that decides what becomes of it.
#[derive(Clone, PartialEq)]
pub struct Typed {
    pub source: String,
    pub allows_unsafe: bool,
}

pub enum Prepared {
    /// Nothing but spacing and comments.
    Empty,
    Refused(Refusal),
    /// Not Rust. Compiling the file gives rustc's account of why.
    Malformed(Box<Generated>, Malformed),
    /// The files to try in turn. If the last does not compile, its errors are the line's.
    Code(Vec<Arc<Generated>>),
}

pub struct Refusal {
    pub reason: String,
    pub range: Option<Range<usize>>,
}

pub fn prepare(typed: &Typed, blueprint: &Blueprint) -> Prepared {
    try_prepare(typed, blueprint).unwrap_or_else(Prepared::Refused)
}

fn try_prepare(typed: &Typed, blueprint: &Blueprint) -> Result<Prepared, Refusal> {
    let source = &*typed.source;
    limits::check_size(source)?;
    let malformed = |template, error| {
        let check = Generated::unedited(source, blueprint.identity.with(source), template);
        Ok(Prepared::Malformed(Box::new(check), error))
    };
    let stream = match parse::lex(source) {
        Ok(stream) => stream,
        Err(error) => {
            limits::check_brackets(source)?;
            // On its own, so that a stray bracket cannot pair up with one of the template.
            return malformed("{{line}}", error);
        }
    };
    let tokens = flatten(stream.clone());
    if tokens.iter().all(|token| token.is_punct(';')) {
        return Ok(Prepared::Empty);
    }
    limits::check_tokens(&tokens)?;
    check_names(&tokens)?;
    let statements = match parse::statements(stream) {
        Ok(statements) => statements,
        Err(error) => return malformed(sideline_templates::SYNTAX_CHECK, error),
    };
    if !typed.allows_unsafe {
        caution::check(&tokens)?;
    }
    let macros = KnownMacros::new(&tokens);
    limits::check_tree(&statements, &macros)?;
    Ok(Prepared::Code(attempts(source, &tokens, &statements, &macros, blueprint)))
}

fn check_names(tokens: &[Placed]) -> Result<(), Refusal> {
    let is_reserved =
        |placed: &&Placed| placed.word().is_some_and(|word| word.starts_with(RESERVED_PREFIX));
    let Some(reserved) = tokens.iter().find(is_reserved) else { return Ok(()) };
    let reason =
        format!("names that start with `{RESERVED_PREFIX}` are the console's own; choose another");
    Err(Refusal { reason, range: Some(reserved.range.clone()) })
}

/// A hopeful file, if there is anything to hope for, and then the one that is sure to be right.
fn attempts(
    source: &str,
    tokens: &[Placed],
    statements: &[Stmt],
    macros: &KnownMacros,
    blueprint: &Blueprint,
) -> Vec<Arc<Generated>> {
    let (mut edits, mut guesses) = (Edits::default(), Edits::default());
    let rewritten = rewrite(source, statements, &blueprint.names, macros, &mut edits);
    checks::insert(statements, macros, None, &mut edits, &mut guesses);

    let is_reusable = !reads_outside_text(tokens);
    let key = blueprint.identity.with(source);
    let key = if is_reusable { key } else { key.unique() };
    let has_shape = is_reusable && shape::has_one(source, tokens);
    let parameters =
        has_shape.then(|| parameters::find(statements, &blueprint.names, macros)).flatten();
    let shape = |parameters| Shape::new(blueprint.identity, source, tokens, parameters);
    let plan = Plan { source, blueprint, rewritten: &rewritten, is_reusable };

    let plain_shape = parameters.is_some().then(|| shape(Vec::new()));
    let mut attempts = Vec::new();
    if !guesses.is_empty() || parameters.as_ref().is_some_and(|found| !found.is_empty()) {
        guesses.extend(&edits);
        attempts.push(Arc::new(plan.generate(key.with("hopeful"), guesses, parameters.map(shape))));
    }
    attempts.push(Arc::new(plan.generate(key, edits, plain_shape)));
    attempts
}

fn reads_outside_text(tokens: &[Placed]) -> bool {
    tokens.windows(3).any(|three| match three[0].word() {
        Some("include" | "include_str" | "include_bytes" | "env" | "option_env") => {
            three[1].is_punct('!')
        }
        Some("mod") => three[2].is_punct(';'),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;

    fn attempts(source: &str) -> Vec<Arc<Generated>> {
        let typed = Typed { source: source.into(), allows_unsafe: false };
        match prepare(&typed, &Blueprint::for_tests()) {
            Prepared::Code(attempts) => attempts,
            _ => panic!("`{source}` is not code"),
        }
    }

    /// Compares the typed text as rustc sees it, after the names that are lent.
    fn check(source: &str, expected: Expect) {
        let generated = attempts(source).pop().unwrap();
        let file = &generated.file;
        let lent = file
            .split_once("lend!(")
            .map_or("", |(_, rest)| rest.split_inclusive(']').next().unwrap());
        let line = (0..file.len()).filter(|&at| generated.map.typed(at..at + 1).is_some());
        let line = String::from_utf8(line.map(|at| file.as_bytes()[at]).collect()).unwrap();
        expected.assert_eq(
            &format!("{lent}{line}")
                .replace(" __sideline_check!(); ", "✓")
                .replace("__sideline", "$"),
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
        for exact in ["dbg!(1)", "assert!(a)", "struct A;", "#[a] f()", "1 +\u{a0}2", "return\"a\""]
        {
            assert_eq!(shape(exact), None, "{exact}");
        }
    }
}
