//! Puts the edited text into its template.

use std::collections::BTreeSet;
use std::ops::Range;

use super::RESERVED_PREFIX;
use super::edits::Edits;
use super::macros::KnownMacros;
use super::parse::{self, Malformed};
use super::rewrite::rewrite;
use super::span_map::SpanMap;
use super::tokens::{Placed, flatten};
use crate::blueprint::Blueprint;
use crate::key::Key;

/// A larger field is not copied to the stack. Where it would be lent, its name is a `&mut` to it.
const LARGEST_LENT_FIELD: usize = 128 * 1024;

/// What is to be done with a typed text.
pub enum Prepared {
    /// Nothing but spacing and comments.
    Empty,
    /// Turned down, for this reason.
    Refused(String),
    /// Not Rust. Compiling the file gives rustc's account of why.
    Malformed(Generated, Malformed),
    Code(Generated),
}

/// A file for rustc, and the way back from it to the typed text.
#[derive(Debug)]
pub struct Generated {
    pub key: Key,
    pub typed: String,
    pub file: String,
    pub map: SpanMap,
    /// The top-level statements, by the number that each stores when it starts.
    pub statements: Vec<Range<usize>>,
    /// Whether some exposed name is a variable for the length of the line.
    pub lends: bool,
    /// False if the compiler reads more than the text, so that a build may be stale next time.
    pub is_reusable: bool,
}

impl Generated {
    /// The file's name without `.rs`. Diagnostics and panics name it.
    pub fn stem(&self) -> String {
        format!("line-{}", self.key)
    }

    fn unedited(source: &str, key: Key, template: &str) -> Self {
        let (head, tail) = split_at_line(template);
        let mut file = head.to_owned();
        let mut map = Edits::default().apply(source, &mut file);
        // An error at the closing brace is an error at the end of the text.
        map.substitute(&mut file, tail, source.len()..source.len());
        let typed = source.to_owned();
        Self { key, typed, file, map, statements: Vec::new(), lends: false, is_reusable: true }
    }
}

pub fn prepare(source: &str, blueprint: &Blueprint) -> Prepared {
    let key = blueprint.identity.with(source);
    let stream = match parse::lex(source) {
        Ok(stream) => stream,
        // On its own, so that a stray bracket cannot pair up with one of the template.
        Err(error) => {
            return Prepared::Malformed(Generated::unedited(source, key, "{{line}}"), error);
        }
    };
    let tokens = flatten(stream.clone());
    if tokens.iter().all(|token| token.is_punct(';')) {
        return Prepared::Empty;
    }
    if tokens.iter().filter_map(Placed::word).any(|word| word.starts_with(RESERVED_PREFIX)) {
        return Prepared::Refused(format!(
            "names that start with `{RESERVED_PREFIX}` are the console's own; choose another"
        ));
    }
    let statements = match parse::statements(stream) {
        Ok(statements) => statements,
        Err(error) => {
            let check = Generated::unedited(source, key, sideline_templates::SYNTAX_CHECK);
            return Prepared::Malformed(check, error);
        }
    };

    let mut edits = Edits::default();
    let macros = KnownMacros::new(&tokens);
    let rewritten = rewrite(source, &statements, &blueprint.names, &macros, &mut edits);

    let is_reusable = !reads_outside_text(&tokens);
    let key = if is_reusable { key } else { key.unique() };
    let (before, after) = lending(&rewritten.lent, blueprint);
    let fill = |template: &str| {
        template
            .replace("{{hash}}", &key.to_string())
            .replace("{{state}}", &blueprint.state_path)
            .replace("{{prelude}}", &blueprint.prelude)
            .replace("{{before}}", &before)
            .replace("{{after}}", after)
    };
    let (head, tail) = split_at_line(sideline_templates::LINE);
    let mut file = fill(head);
    let map = edits.apply(source, &mut file);
    file.push_str(&fill(tail));
    Prepared::Code(Generated {
        key,
        typed: source.to_owned(),
        file,
        map,
        statements: rewritten.statements,
        lends: !rewritten.lent.is_empty(),
        is_reusable,
    })
}

fn split_at_line(template: &str) -> (&str, &str) {
    template.split_once("{{line}}").expect("the template has a slot for the line")
}

/// What goes before and after the line's block to make the `lent` names variables.
fn lending(lent: &BTreeSet<usize>, blueprint: &Blueprint) -> (String, &'static str) {
    if lent.is_empty() {
        return (String::new(), "");
    }
    let (mut references, mut variables) = (String::new(), String::new());
    for name in lent.iter().map(|&index| &blueprint.names[index]) {
        let (owner, field) = (name.owner, name.name);
        if name.size > LARGEST_LENT_FIELD {
            references += &format!("let r#{field} = &mut {owner}.r#{field}; ");
        } else {
            variables += &format!("r#{field} = {owner}.r#{field}; ");
        }
    }
    (format!("{references}__sideline_runtime::resume(__sideline_lend!([{variables}]"), "))")
}

fn reads_outside_text(tokens: &[Placed]) -> bool {
    tokens.windows(3).any(|three| match three[0].word().as_deref() {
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

    /// Compares the typed text as rustc sees it, after the names that are lent.
    fn check(source: &str, expected: Expect) {
        let Prepared::Code(generated) = prepare(source, &Blueprint::for_tests()) else {
            panic!("`{source}` is not code");
        };
        let file = &generated.file;
        let lent = file
            .split_once("lend!(")
            .map_or("", |(_, rest)| rest.split_inclusive(']').next().unwrap());
        let line = (0..file.len()).filter(|&at| generated.map.typed(at..at + 1).is_some());
        let line = String::from_utf8(line.map(|at| file.as_bytes()[at]).collect()).unwrap();
        expected.assert_eq(&format!("{lent}{line}").replace("__sideline", "$"));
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
        check("for score in score { score; };", expect!["for score in self.score { score; };"]);
        check(
            "match score { A(score) if score > 1 => score, _ => score };",
            expect!["match self.score { A(score) if score > 1 => score, _ => self.score };"],
        );
        check(
            "f(|score| score, matches!(score, A(score) if score > 1), score);",
            expect!["f(|score| score, matches!(self.score, A(score) if score > 1), self.score);"],
        );
        check("fn f() { score } score;", expect!["fn f() { score } self.score;"]);
    }

    #[test]
    fn a_name_is_lent_where_only_a_variable_will_do() {
        check(
            r#"f(score, format!("{score}"), draw);"#,
            expect![[r#"[r#score = self.r#score; ]f(score, format!("{score}"), $.draw);"#]],
        );
        check("f(move || score);", expect!["[r#score = self.r#score; ]f(move || score);"]);
        check("mine!(score);", expect!["[r#score = self.r#score; ]mine!(score);"]);
        check(
            r#"{ let score = 1; format!("{score}") };"#,
            expect![[r#"{ let score = 1; format!("{score}") };"#]],
        );
    }

    #[test]
    fn question_marks_and_returns_of_the_line_itself_are_rewritten() {
        check("a?.b(|| c?)?", expect!["$_show!( $_try!( $_try!(a).b(|| c?)));"]);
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
}
