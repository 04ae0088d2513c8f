//! Syntax highlighting for Rust.

use std::ops::Range;

use sideline::Syntax;

use super::palette::Ink;

/// Longer text is not highlighted, so that it cannot slow down a frame.
const LONGEST: usize = 20_000;

/// Splits the whole text into ranges, each with its kind of highlighting.
pub fn inked(text: &str) -> Vec<(Range<usize>, Ink)> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (range, syntax) in sideline::scan(if text.len() <= LONGEST { text } else { "" }) {
        let (word, rest) = (&text[range.clone()], &text[range.end..]);
        let ink = match syntax {
            Syntax::Keyword => Ink::Keyword,
            Syntax::Number => Ink::Number,
            Syntax::Text => Ink::Value,
            Syntax::Comment => Ink::Faint,
            Syntax::Name if word.starts_with(char::is_uppercase) => Ink::Warning,
            Syntax::Name
                if rest.starts_with('(') || rest.starts_with('!') && !rest.starts_with("!=") =>
            {
                Ink::Accent
            }
            _ => continue,
        };
        pieces.extend([(done..range.start, Ink::Strong), (range.clone(), ink)]);
        done = range.end;
    }
    pieces.push((done..text.len(), Ink::Strong));
    pieces.retain(|(range, _)| !range.is_empty());
    pieces
}

/// Returns the byte offsets of the bracket next to the cursor and of its matching bracket.
pub fn bracket_pair(text: &str, cursor: usize) -> Option<[usize; 2]> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for (range, _) in sideline::scan(if text.len() <= LONGEST { text } else { "" }) {
        match &text[range.clone()] {
            "(" | "[" | "{" => open.push(range.start),
            ")" | "]" | "}" => pairs.extend(open.pop().map(|opening| [opening, range.start])),
            _ => {}
        }
    }
    let at = |place: usize| pairs.iter().copied().find(|pair| pair.contains(&place));
    cursor.checked_sub(1).and_then(at).or_else(|| at(cursor))
}

/// Whether the text ends inside a string.
pub fn ends_in_text(text: &str) -> bool {
    sideline::scan(&format!("{text} "))
        .last()
        .is_some_and(|(range, syntax)| *syntax == Syntax::Text && range.end > text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bracket_in_a_string_has_no_partner() {
        let text = r#"f(")", [ö])"#;
        assert_eq!(bracket_pair(text, text.len()), Some([1, 11]));
        assert_eq!(bracket_pair(text, 4), None);
        assert_eq!(
            inked(text).into_iter().map(|(range, _)| &text[range]).collect::<String>(),
            text
        );
    }
}
