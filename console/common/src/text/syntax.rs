//! Splits any text, even unfinished or invalid Rust, into tokens for highlighting and completion.

use std::ops::Range;

const KEYWORDS: &str = "as async await break const continue crate dyn else enum extern false fn for if impl in let loop \
                        match mod move mut pub ref return self Self static struct super trait true type unsafe use \
                        where while";

/// The kind of a token that [`scan`] has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// A keyword, a lifetime, or the name of a `:command`.
    Keyword,
    /// Any other word.
    Name,
    /// A number, with its suffix.
    Number,
    /// A string or character literal, whose closing quote may be missing.
    Text,
    /// A line comment or a block comment.
    Comment,
    /// Any other single character that is not whitespace.
    Mark,
}

/// Returns the byte range and the kind of each token of `source`, in order. The text need not be
/// valid or finished.
pub fn scan(source: &str) -> Vec<(Range<usize>, Syntax)> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    let first = source.len() - after_comments(source).len();
    while let Some(start) =
        source[at..].find(|c: char| !c.is_whitespace()).map(|skipped| at + skipped)
    {
        let (length, syntax) = first_piece(&source[start..], start == first);
        at = start + length;
        pieces.push((start..at, syntax));
    }
    pieces
}

/// Returns `text` without its leading whitespace and comments.
pub fn after_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while rest.starts_with("//") || rest.starts_with("/*") {
        rest = rest[first_piece(rest, false).0..].trim_start();
    }
    rest
}

pub fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.split(' ')
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

fn first_piece(text: &str, is_first: bool) -> (usize, Syntax) {
    let first = text.chars().next().unwrap_or(' ');
    let (word, rest) = (word_length(text), &text[first.len_utf8()..]);
    let hashes = text[word..].bytes().take_while(|&byte| byte == b'#').count();
    match first {
        '/' if rest.starts_with('/') => (text.find('\n').unwrap_or(text.len()), Syntax::Comment),
        '/' if rest.starts_with('*') => (block_comment(text), Syntax::Comment),
        ':' if is_first && rest.starts_with(char::is_alphabetic) => {
            (1 + word_length(rest), Syntax::Keyword)
        }
        '"' => (quoted(text, '"'), Syntax::Text),
        '\'' if rest.starts_with('\\') || rest.chars().nth(1) == Some('\'') => {
            (quoted(text, '\''), Syntax::Text)
        }
        '\'' => (1 + word_length(rest), Syntax::Keyword),
        '0'..='9' => {
            let fraction = text[word..]
                .strip_prefix('.')
                .filter(|after| after.starts_with(|c: char| c.is_ascii_digit()));
            (word + fraction.map_or(0, |after| 1 + word_length(after)), Syntax::Number)
        }
        _ if matches!(&text[..word], "r" | "br" | "cr")
            && text[word + hashes..].starts_with('"') =>
        {
            let (opened, closing) = (word + hashes + 1, format!("\"{}", "#".repeat(hashes)));
            (
                text[opened..].find(&closing).map_or(text.len(), |at| opened + at + closing.len()),
                Syntax::Text,
            )
        }
        _ if word == 0 => (first.len_utf8(), Syntax::Mark),
        _ if KEYWORDS.split(' ').any(|keyword| keyword == &text[..word]) => (word, Syntax::Keyword),
        _ => (word, Syntax::Name),
    }
}

fn quoted(text: &str, quote: char) -> usize {
    let mut is_escaped = true;
    let closes = |c: char| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = c == '\\' && !was_escaped;
        c == quote && !was_escaped
    };
    text.find(closes).map_or(text.len(), |at| at + 1)
}

fn block_comment(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        let step = i32::from(pair == b"/*") - i32::from(pair == b"*/");
        (depth, at) = (depth + step, at + if step == 0 { 1 } else { 2 });
        if depth == 0 {
            return at;
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_end_where_rust_ends_them_or_with_the_text() {
        let source = r##":do 'a ö(1.5f32.x, 0..2, '\'', "\"(", r#"""#) /* /* */ */ "op"##;
        let pieces: Vec<&str> = scan(source).into_iter().map(|(range, _)| &source[range]).collect();
        let expected =
            r##":do|'a|ö|(|1.5f32|.|x|,|0|.|.|2|,|'\''|,|"\"("|,|r#"""#|)|/* /* */ */|"op"##;
        assert_eq!(pieces.join("|"), expected);
    }
}
