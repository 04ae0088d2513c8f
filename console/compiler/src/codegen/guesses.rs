//! Guesses how a line that is being typed will end, so that it can be built before its last keys.

use sideline_common::text::syntax::{Syntax, scan};

/// Returns the lines that are a few closing marks away from the text, the nearest first.
pub fn endings_of(text: &str) -> Vec<String> {
    let (pieces, mut closed, mut closers) = (scan(text), text.trim_end().to_owned(), Vec::new());
    for (range, _) in pieces.iter().filter(|(_, syntax)| *syntax == Syntax::Mark) {
        match &text[range.clone()] {
            "(" => closers.push(')'),
            "[" => closers.push(']'),
            "{" => closers.push('}'),
            ")" | "]" | "}" => _ = closers.pop(),
            _ => {}
        }
    }
    match pieces.last() {
        None | Some((_, Syntax::Comment)) => return Vec::new(),
        Some((range, Syntax::Text)) if super::is_unfinished(&text[range.clone()]) => {
            closed.push('"')
        }
        // The digits that follow change only a parameter.
        Some(_)
            if closed.ends_with('.')
                && closed[..closed.len() - 1].ends_with(|c: char| c.is_ascii_digit()) =>
        {
            closed.push('0');
        }
        Some(_) => {}
    }
    let brackets = closers.iter().rposition(|closer| *closer == '}').map_or(0, |at| at + 1);
    closed.extend(closers.drain(brackets..).rev());
    // A statement in a block has its semicolon before the brace.
    let blocks = String::from_iter(closers.iter().rev().flat_map(|closer| [' ', *closer]));
    let mut endings = vec![format!("{closed}{blocks}")];
    if !closed.ends_with([';', '}', '{']) {
        endings.insert(usize::from(blocks.is_empty()), format!("{closed};{blocks}"));
    }
    endings.truncate(if blocks.is_empty() { 2 } else { 1 });
    endings.retain(|ending| ending != text.trim_end());
    endings
}

/// Returns the text without its spacing and the values of its literals. If that is the same for two
/// lines, the build of one most likely serves the other.
pub fn rough_shape(text: &str) -> String {
    let pieces = scan(text).into_iter().map(|(range, syntax)| match syntax {
        Syntax::Number if text[range.clone()].contains('.') => "0.0",
        // A larger integer may not fit the type that rustc has inferred.
        Syntax::Number if range.len() < 3 => "0",
        // The text of a format string is part of the shape.
        Syntax::Text if !text[..range.start].ends_with("!(") => "\"\"",
        _ => &text[range],
    });
    Vec::from_iter(pieces).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_strings_and_statements_are_closed() {
        for (text, endings) in [
            ("a.f(g[1", &["a.f(g[1])", "a.f(g[1]);"][..]),
            ("f(\"a (", &["f(\"a (\")", "f(\"a (\");"]),
            ("a = 1.", &["a = 1.0", "a = 1.0;"]),
            ("f(1)", &["f(1);"]),
            ("for a in b { f(a", &["for a in b { f(a); }"]),
            ("for a in b { f(a); ", &["for a in b { f(a); }"]),
            ("f(1);", &[]),
            ("f( // a", &[]),
        ] {
            assert_eq!(endings_of(text), endings, "{text}");
        }
    }

    #[test]
    fn only_the_values_of_literals_do_not_count() {
        assert_eq!(rough_shape("f(1.5, \"a\", 2)"), rough_shape("f( 22.25,\"bc\", 30 )"));
        assert_ne!(rough_shape("f(1)"), rough_shape("f(1.0)"));
        assert_ne!(rough_shape("print!(\"a\")"), rough_shape("print!(\"b\")"));
    }
}
