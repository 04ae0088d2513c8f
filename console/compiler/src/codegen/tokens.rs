//! Walks tokens without recursion, which is safe on text of any nesting depth.

use std::ops::Range;

use proc_macro2::{Delimiter, Literal, Punct, Spacing, TokenStream, TokenTree, token_stream};
use syn::ext::IdentExt;

/// A token, with brackets as tokens of their own.
pub enum Token {
    Open(Delimiter),
    Close(Delimiter),
    /// An identifier or a keyword, without any `r#`.
    Word(String),
    Punct(Punct),
    Literal(Literal),
}

/// A token and the bytes of typed text that it came from.
pub struct Placed {
    pub token: Token,
    pub range: Range<usize>,
}

impl Placed {
    pub fn word(&self) -> Option<&str> {
        match &self.token {
            Token::Word(word) => Some(word),
            _ => None,
        }
    }

    pub fn is_punct(&self, wanted: char) -> bool {
        matches!(&self.token, Token::Punct(punct) if punct.as_char() == wanted)
    }

    /// Whether the token is that character, directly followed by more punctuation.
    pub fn is_joined(&self, wanted: char) -> bool {
        matches!(&self.token, Token::Punct(punct) if punct.as_char() == wanted && punct.spacing() == Spacing::Joint)
    }
}

pub fn flatten(tokens: TokenStream) -> Vec<Placed> {
    let mut flat = Vec::new();
    let mut open: Vec<(token_stream::IntoIter, Option<Placed>)> = vec![(tokens.into_iter(), None)];
    while let Some((rest, _)) = open.last_mut() {
        let Some(tree) = rest.next() else {
            flat.extend(open.pop().and_then(|(_, close)| close));
            continue;
        };
        let mut range = tree.span().byte_range();
        let token = match tree {
            TokenTree::Group(group) => {
                let delimiter = group.delimiter();
                let close = Placed {
                    token: Token::Close(delimiter),
                    range: group.span_close().byte_range(),
                };
                open.push((group.stream().into_iter(), Some(close)));
                range = group.span_open().byte_range();
                Token::Open(delimiter)
            }
            TokenTree::Ident(ident) => Token::Word(ident.unraw().to_string()),
            TokenTree::Punct(punct) => Token::Punct(punct),
            TokenTree::Literal(literal) => Token::Literal(literal),
        };
        flat.push(Placed { token, range });
    }
    flat
}

/// Returns the tokens that start in `range`.
pub fn within<'a>(tokens: &'a [Placed], range: &Range<usize>) -> &'a [Placed] {
    let from = |offset: usize| tokens.partition_point(|token| token.range.start < offset);
    &tokens[from(range.start)..from(range.end)]
}

/// Returns the text of the tokens without comments and line breaks. `replacement` gets the index of
/// each token, and may return other text for it.
pub fn on_one_row<'a>(
    source: &'a str,
    tokens: &[Placed],
    replacement: impl Fn(usize) -> Option<&'a str>,
) -> String {
    let mut row = String::new();
    for (at, placed) in tokens.iter().enumerate() {
        row += replacement(at).unwrap_or(&source[placed.range.clone()]);
        if !matches!(&placed.token, Token::Punct(punct) if punct.spacing() == Spacing::Joint) {
            row.push(' ');
        }
    }
    row
}
