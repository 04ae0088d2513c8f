//! Works out what kind of completion fits at the end of an unfinished text.

use std::ops::Range;

use crate::text::syntax::{Syntax, scan};

/// A made-up member name, which is put after the dot while rustc is asked for the type before it.
pub const MARKER: &str = "sideline_member";

#[derive(Debug, PartialEq)]
pub enum Cursor<'a> {
    Nowhere,
    Command,
    /// In an argument of a command that takes no Rust.
    Argument {
        command: &'a str,
    },
    /// Inside a string. `root` starts the expression that the string is passed to, as `scene` does
    /// in `scene.get("`.
    Text {
        root: &'a str,
    },
    /// After a dot. Each entry of `finished` is a guess at how the text could be made complete.
    Member {
        finished: Vec<String>,
    },
    Path(&'a str),
    /// At a plain name. `declared` lists the variables that the text itself seems to declare.
    Name {
        declared: Vec<&'a str>,
    },
}

type Piece<'a> = (&'a str, Syntax, usize);

/// Classifies the cursor at the end of `text`. Also returns the byte range of the partly typed
/// word.
pub fn cursor_at_end(text: &str) -> (Cursor<'_>, Range<usize>) {
    let all = scan(text);
    let mut pieces: Vec<Piece<'_>> =
        all.iter().map(|(range, syntax)| (&text[range.clone()], *syntax, range.start)).collect();
    let touches = all.last().is_some_and(|(range, _)| range.end == text.len());
    let mut code_start = 0;
    // Comments may precede a command. A comment that ends the text is handled below.
    let comments = pieces.iter().take_while(|(_, syntax, _)| *syntax == Syntax::Comment).count();
    pieces.drain(..comments.min(pieces.len().saturating_sub(1)));
    match pieces[..] {
        [(":", _, _)] => return (Cursor::Command, text.len()..text.len()),
        [(command, Syntax::Keyword, start), ..] if command.starts_with(':') => {
            if pieces.len() == 1 && touches {
                return (Cursor::Command, start + 1..text.len());
            } else if !crate::text::command::TAKE_RUST.contains(&&command[1..]) {
                let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
                return (
                    Cursor::Argument { command: &command[1..] },
                    text.len() - word.len()..text.len(),
                );
            }
            code_start = start + command.len();
            pieces.remove(0);
        }
        _ => {}
    }
    let start = match pieces.last().filter(|_| touches) {
        Some(&(string, Syntax::Text, start))
            if string.starts_with('"')
                && scan(&format!("{string} "))
                    .first()
                    .is_some_and(|(open, _)| open.len() > string.len()) =>
        {
            return (
                Cursor::Text { root: root_of(&pieces[..pieces.len() - 1]) },
                start + 1..text.len(),
            );
        }
        Some((_, Syntax::Text | Syntax::Comment | Syntax::Number, _)) => {
            return (Cursor::Nowhere, 0..0);
        }
        Some(&(_, Syntax::Name | Syntax::Keyword, start)) => {
            pieces.pop();
            start
        }
        _ => text.len(),
    };
    pieces.retain(|(_, syntax, _)| *syntax != Syntax::Comment);
    let place = match pieces[..] {
        [.., (before, ..), (".", ..)] if before != "." => {
            Cursor::Member { finished: finish(&text[code_start..start], &pieces) }
        }
        [.., (":", _, first), (":", _, second)] if first + 1 == second => {
            Cursor::Path(path_before(text, &pieces[..pieces.len() - 2]))
        }
        [.., ("let" | "fn" | "struct" | "enum" | "for" | "mod" | "trait", ..)]
        | [.., ("let", ..), ("mut", ..)] => Cursor::Nowhere,
        _ => {
            let declares = |[before, name]: &[Piece<'_>; 2]| {
                name.1 == Syntax::Name && ["let", "mut", "for", "|"].contains(&before.0)
            };
            Cursor::Name {
                declared: pieces
                    .array_windows()
                    .filter(|pair| declares(pair))
                    .map(|[_, name]| name.0)
                    .collect(),
            }
        }
    };
    (place, start..text.len())
}

/// Returns the text up to the last `;` or `}` that is outside all brackets.
pub fn finished_statements(text: &str) -> &str {
    let (mut depth, mut end) = (0usize, 0);
    for (range, _) in scan(text) {
        let mark = &text[range.clone()];
        depth = (depth + usize::from("([{".contains(mark)))
            .saturating_sub(usize::from(")]}".contains(mark)));
        let is_item = || {
            !text[end..].trim_start().starts_with("let ")
                && !text[range.end..].trim_start().starts_with('.')
        };
        if depth == 0 && (mark == ";" || mark == "}" && is_item()) {
            end = range.end;
        }
    }
    &text[..end]
}

fn root_of<'a>(pieces: &[Piece<'a>]) -> &'a str {
    // Go backwards past the opening bracket, the method and its generic arguments.
    let mut before = pieces.iter().rev().skip_while(|(mark, ..)| !["(", "["].contains(mark));
    match before.next() {
        Some(("[", ..)) => before.next(),
        _ => before.skip_while(|(mark, ..)| *mark != ".").nth(1),
    }
    .map_or("", |(root, ..)| root)
}

/// Returns the path that the tokens end with, without any trailing generic arguments.
fn path_before<'a>(text: &'a str, mut pieces: &[Piece<'_>]) -> &'a str {
    if let [.., (">", ..)] = pieces {
        let mut depth = 0;
        let opening = pieces.iter().rposition(|(mark, ..)| {
            depth += i32::from(*mark == ">") - i32::from(*mark == "<");
            depth == 0
        });
        pieces = &pieces[..opening.unwrap_or(0).saturating_sub(2)];
    }
    let Some(&(last, _, last_start)) = pieces.last() else { return "" };
    while let [.., (_, Syntax::Name, _), (":", ..), (":", ..), _] = pieces {
        pieces = &pieces[..pieces.len() - 3];
    }
    &text[pieces.last().map_or(last_start, |&(.., start)| start)..last_start + last.len()]
}

/// Returns several ways to make the code complete. Closing its brackets is not enough: a condition
/// needs a block after it, and a `let` needs a semicolon.
fn finish(code: &str, pieces: &[Piece<'_>]) -> Vec<String> {
    let mut closers = Vec::new();
    for (mark, ..) in pieces {
        match *mark {
            "(" => closers.push(")"),
            "[" => closers.push("]"),
            "{" => closers.push("}"),
            ")" | "]" | "}" => _ = closers.pop(),
            _ => {}
        }
    }
    closers.reverse();
    let blocks = [None].into_iter().chain((0..=closers.len().min(4)).map(Some));
    let finished = |block: Option<usize>, brace: &'static str| {
        let each =
            closers.iter().map(|&closer| if closer == "}" { brace } else { closer }).chain([";"]);
        let ending: String = each
            .enumerate()
            .flat_map(|(at, closer)| [if block == Some(at) { " {}" } else { "" }, closer])
            .collect();
        format!("{code}{MARKER}{ending}")
    };
    blocks.flat_map(|block| [finished(block, ";}"), finished(block, "}")]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_a_text_tells_the_place() {
        for (text, place, begun) in [
            (":he", Cursor::Command, "he"),
            ("// a\n:he", Cursor::Command, "he"),
            (":attach a b", Cursor::Argument { command: "attach" }, "b"),
            (r#"f(1, scene["a b"#, Cursor::Text { root: "scene" }, "a b"),
            (r#"resources.get::<Vec<u8>>(""#, Cursor::Text { root: "resources" }, ""),
            (":type 1 + std::f32::con", Cursor::Path("std::f32"), "con"),
            ("Vec::<Box<u8>>::", Cursor::Path("Vec"), ""),
            ("let a = 1; for n in 0..sc", Cursor::Name { declared: vec!["a", "n"] }, "sc"),
            (r#""a""#, Cursor::Nowhere, ""),
            ("1 // a.", Cursor::Nowhere, ""),
        ] {
            let (found, span) = cursor_at_end(text);
            assert_eq!((found, &text[span]), (place, begun));
        }
    }
}
