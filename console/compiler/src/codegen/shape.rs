//! Computes a line's *shape*: its tokens without spacing, comments and the values of its
//! parameters. Lines of the same shape can share a build.

use std::ops::Range;

use sideline_common::messages::line::Width;

use super::literal::Literal;
use super::tokens::{Placed, Token};
use crate::system::key::Key;

/// A line with one of these words has no shape, because it declares something that has an identity,
/// or can observe addresses or positions.
const EXACT_WORDS: [&str; 18] = [
    "enum",
    "extern",
    "impl",
    "macro_rules",
    "mod",
    "static",
    "struct",
    "trait",
    "type",
    "union",
    "unsafe",
    "Backtrace",
    "Location",
    "as_ptr",
    "as_ptr_range",
    "ptr",
    "size_of_val",
    "type_name_of_val",
];

/// The pairs of characters that are one token only if nothing is between them.
const OPERATORS: [&str; 21] = [
    "!=", "%=", "&&", "&=", "*=", "+=", "-=", "->", "..", ".=", "/=", "::", "<<", "<=", "==", "=>",
    ">=", ">>", "^=", "|=", "||",
];

#[derive(Debug)]
pub struct Shape {
    pub key: Key,
    /// The parameters, in source order.
    pub parameters: Vec<Literal>,
    /// The range of each token. A parameter counts as one token, including its minus.
    pub tokens: Vec<Range<usize>>,
}

/// Whether the line has a shape. It has none if rustc may react to something in the text that the
/// tokens do not show.
pub fn has_one(source: &str, tokens: &[Placed]) -> bool {
    // rustc refuses these spaces and marks of direction, in comments and strings too.
    let is_odd = |c: char| {
        !c.is_ascii() && c.is_whitespace()
            || matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let is_exact = |placed: &Placed| {
        let is_lifetime = source[..placed.range.start].ends_with('\'');
        placed.is_punct('#')
            || !is_lifetime && placed.word().is_some_and(|word| EXACT_WORDS.contains(&word))
    };
    // `a<-1` and `return"a"` are errors that a space would fix.
    let is_glued = |[first, second]: &[Placed; 2]| {
        let is_quoted = matches!(second.token, Token::Literal(_)) || second.is_punct('\'');
        first.range.end == second.range.start
            && (first.word().is_some() && is_quoted || first.is_punct('<') && second.is_punct('-'))
    };
    !source.contains(is_odd)
        && !tokens.iter().any(is_exact)
        && !tokens.array_windows().any(is_glued)
}

impl Shape {
    /// Computes the shape. `game` is a hash of everything else that decides the build.
    pub fn new(game: Key, source: &str, tokens: &[Placed], parameters: Vec<Literal>) -> Self {
        let (mut text, mut ranges) = (String::new(), Vec::<Range<usize>>::new());
        let mut unseen = parameters.iter().peekable();
        for placed in tokens {
            let start = placed.range.start;
            if ranges.last().is_some_and(|last| start < last.end) {
                continue;
            }
            if let Some(literal) = unseen.next_if(|literal| literal.range.start == start) {
                let (class, suffix) = literal.kind();
                text.extend(["#", class, suffix, " "]);
                ranges.push(literal.range.clone());
            } else {
                let is_joined =
                    source.get(start..start + 2).is_some_and(|pair| OPERATORS.contains(&pair));
                text.extend([&source[placed.range.clone()], if is_joined { "" } else { " " }]);
                ranges.push(placed.range.clone());
            }
        }
        Self { key: game.with("shape").with(text), parameters, tokens: ranges }
    }

    /// Whether the build of `compiled` can run this line. `widths` are the types of its parameters,
    /// which are known once it has run.
    pub fn fits(&self, compiled: &Self, widths: Option<&[Width]>) -> bool {
        let width = |at: usize| widths.and_then(|widths| widths.get(at).copied());
        let mut pairs = self.parameters.iter().zip(&compiled.parameters).enumerate();
        self.key == compiled.key && pairs.all(|(at, (new, old))| new.can_replace(old, width(at)))
    }
}
