//! Parses typed text into statements.

use std::ops::Range;

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Block, Stmt};

/// A syntax error as syn describes it. rustc's messages are better, so rustc is asked first.
#[derive(Clone, Debug)]
pub struct Malformed {
    pub message: String,
    pub range: Range<usize>,
}

impl Malformed {
    /// Returns whether the text has ended before its syntax went wrong.
    pub fn is_cut_short(&self, source: &str) -> bool {
        // An error at the end of all tokens has no token to point to.
        self.range.is_empty() && self.range.start == 0 && lex(source).is_ok()
            || is_unfinished(source)
    }
}

pub fn lex(source: &str) -> Result<TokenStream, Malformed> {
    // The thread would otherwise keep every text that it has ever lexed.
    proc_macro2::extra::invalidate_current_thread_spans();
    source.parse().map_err(|error: proc_macro2::LexError| Malformed {
        message: "unbalanced bracket, unfinished literal or stray character".into(),
        range: error.span().byte_range(),
    })
}

pub fn statements(tokens: TokenStream) -> Result<Vec<Stmt>, Malformed> {
    let function_body = |input: ParseStream<'_>| {
        input.call(Attribute::parse_inner)?;
        Block::parse_within(input)
    };
    function_body
        .parse2(tokens)
        .map_err(|error| Malformed { message: error.to_string(), range: error.span().byte_range() })
}

/// Whether `source` ends inside a bracket, string or comment, so that a prompt should offer a
/// continuation line instead of running it.
pub fn is_unfinished(source: &str) -> bool {
    if source.len() > super::limits::LONGEST_SOURCE
        || sideline_common::text::command::split(source).is_some()
    {
        return false;
    }
    // The lexer points at what was opened and never closed, or else at what it could not read.
    lex(source).is_err_and(|error| {
        let rest = source.get(error.range.start..).unwrap_or_default();
        rest.trim_start_matches(['b', 'c', 'r', '#']).starts_with(['(', '[', '{', '"'])
            || rest.starts_with("/*")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_open_bracket_string_or_comment_is_unfinished() {
        for source in ["for n in 0..3 {", "f(\"ö\", [1,", "\"open", "r#\"open", "1 /* open"] {
            assert!(is_unfinished(source), "{source}");
        }
        for source in ["", "1 +", "f(1))", "f(1]", "'(' // {", "“x”", ":help ("] {
            assert!(!is_unfinished(source), "{source}");
        }
    }
}
